#include "reproducer/replay/built_in.h"

#include "reproducer/generator/kernel_compiler.h"
#include "reproducer/generator/last_stage.h"
#include "reproducer/run/launch.h"

namespace gpurepro {

const BuiltInRole *findBuiltInRole(Role role) {
  static const std::vector<BuiltInRole> table = {
      {Role::KernelGenerator, lastStageNeeds, runLastStage},
      {Role::KernelCompiler, kernelCompilerNeeds, runKernelCompiler, optionalKernelTools},
      {Role::Launcher, launcherNeeds, runLauncher, {}, /*runsCode=*/true},
  };
  for (const BuiltInRole &row : table)
    if (row.role == role)
      return &row;
  return nullptr;
}

} // namespace gpurepro
