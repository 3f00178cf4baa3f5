// The launches that try out a module's kernels, with their inputs and the results to expect.
#pragma once

#include "backends/launchers/plan.h"
#include "kernels/catalog/catalog.h"
#include "kernels/execution.h"

namespace gpurepro {

/// An operand of one launch.
struct TrialOperand {
  kernels::Element element;
  uint64_t offset = 0;
  bool isScalar = false;
};

/// What the plan's launch of the same index stands for.
struct TrialLaunch {
  std::vector<TrialOperand> operands;
  kernels::Element result;
  /// The catalog's kernel of the same symbol and types.
  std::optional<kernels::Kernel> kernel;
};

struct Trial {
  launcher::Plan plan;
  std::string inputs;
  std::vector<TrialLaunch> launches;
};

/// Sizes of one and round the block and the tile, and every edge value as each scalar operand. A
/// kernel's inputs depend on the seed and its own symbol alone.
Expected<Trial> planTrial(Workers &workers, const std::string &mlir, const std::string &arch,
                          uint64_t seed);

/// The output buffer by the catalog's formulas. `Unavailable` where it lacks one of the kernels.
Expected<std::string> catalogOutputs(const Trial &trial);

/// Empty when `actual` agrees. Else the error line, the first bad element, and its operands.
std::string judgeOutputs(const Trial &trial, StringRef expected, StringRef actual,
                         StringRef referenceName);

} // namespace gpurepro
