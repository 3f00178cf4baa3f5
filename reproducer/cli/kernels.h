// What `kernels` and `run` share.
#pragma once

#include "kernels/catalog/catalog.h"
#include "reproducer/cli/command.h"
#include "reproducer/replay/verdict.h"

namespace gpurepro::cli {

/// The kernels that did not pass and a count, or a JSON line for each. Returns whether all passed.
bool printKernelOutcomes(const Common &common, const std::vector<kernels::Kernel> &kernels,
                         const std::vector<Outcome> &outcomes, const std::string &arch,
                         const std::string &toolchain);

} // namespace gpurepro::cli
