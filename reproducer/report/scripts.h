// The bundle's two scripts, which need no gpurepro.
#pragma once

#include "reproducer/case/case.h"

namespace gpurepro {

/// Runs `job`, whose files are in the bundle's folder `inputs`, on the toolchain at its arguments.
std::string reproScript(const Job &job, StringRef inputs, const Signature &signature,
                        const Limits &limits, const Toolchain &bad);

/// Judges what `repro.sh` gives, for `git bisect run`. `seen` is the job's own failing run.
std::string checkScript(const Job &job, const Signature &signature, const Sample &seen);

/// For a bundle that cannot hold its inputs: says why, and exits 125.
std::string refusingScript(StringRef why);

} // namespace gpurepro
