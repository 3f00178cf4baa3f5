// Role::Launcher runs a case's code, and only where the user has named a device.
//   --vendor=cuda|rocm|cpu
//   --input=kernel.mlir [--seed=N]         a gpu.module, compiled for the device and tried out
//   --program=FILE [--expect=FILE]         what an earlier command built, judged by its exit status
//                                          and its standard output
#pragma once

#include "backends/drivers/driver.h"
#include "kernels/launch/device.h"
#include "kernels/launch/trial.h"

namespace gpurepro {

/// Without `gpu`, the job runs on the CPU.
Job launchJob(const std::string &mlir, std::optional<Vendor> gpu, uint64_t seed);
uint64_t seedOf(const Command &launch);

/// A trial, and the results that a GPU must give.
struct CheckedTrial {
  Trial trial;
  std::string expected;
  std::string referenceName;

  /// plan.txt, inputs.bin and expected.bin, which a launcher reads.
  Files files() const;
};

/// The reference for the catalog's own text is its formula. For any other module it is the same IR
/// on the CPU, which this runs.
Expected<CheckedTrial> trialForGpu(Workspace &workspace, const std::string &mlir,
                                   const Architecture &arch, uint64_t seed);

/// Makes what a launcher did the outcome. `outputs` is its outputs.bin, if it wrote one.
Error recordLaunch(Outcome &outcome, const CheckedTrial &checked, const Finished &launched,
                   const std::optional<std::string> &outputs);

} // namespace gpurepro
