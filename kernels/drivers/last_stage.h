// Role::KernelGenerator: the last stage of TensorFlow's hlo_to_kernel, from a gpu.module to one
// binary, with the commands that TensorFlow 2.20 runs. Its arguments:
//   --arch=sm_80,compute_90   --input=kernel.mlir   --enable_ftz=True|False
//   --portable       the lowest PTX version that the target allows, so older releases take it too
//   --strict-ptxas   a ptxas error stops the stage, as in older releases; 2.20 swallows it
// It leaves `*.ptx` and `*.o`, from which `Outcome::ran` alone gives the same result.
#pragma once

#include "backends/drivers/driver.h"

namespace gpurepro {

Roles lastStageNeeds(const Command &command, const Job &job);
Error runLastStage(Workspace &workspace, const Command &command);

} // namespace gpurepro
