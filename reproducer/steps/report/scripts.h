// The bundle's `check.sh`. Its `repro.sh` is printed from the job's plans.
#pragma once

#include "reproducer/case/case.h"

namespace gpurepro {

/// Judges what `repro.sh` gives, for `git bisect run`. `seen` is the job's own failing run.
std::string checkScript(const Job &job, const Signature &signature, const Sample &seen);

/// For a bundle that cannot hold its inputs: says why, and exits 125.
std::string refusingScript(StringRef why);

} // namespace gpurepro
