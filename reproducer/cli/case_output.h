#pragma once

#include "reproducer/case/case.h"
#include "reproducer/cli/command.h"

namespace gpurepro::cli {

/// The case as far as it has got: the contract's JSON line, or a summary for a tired reader.
void printCase(const Common &common, const Case &subject);

} // namespace gpurepro::cli
