#include "backends/invocation.h"

#include "backends/cuda/nvcc.h"
#include "backends/flags/options.h"
#include "backends/llvm/clang.h"
#include "backends/rocm/hip.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {

Roles needsOf(const Command &command) {
  using enum Role;
  if (command.role == Nvcc)
    return {Nvcc, Cudafe, Cicc, Ptxas, Fatbinary, Nvlink, Libdevice, CudaHeaders, HostCompiler};
  if (command.role == Clang || command.role == Hipcc)
    return clangNeeds(command);
  if (command.role == OwnGenerator) {
    Strings archs = architecturesOf(command);
    if (!archs.empty() && archs[0].starts_with("gfx"))
      return {OwnGenerator, DeviceLibraries, Lld, Bundler};
    return {OwnGenerator, Ptxas, Fatbinary, Libdevice};
  }
  return {command.role};
}

Expected<Invocation> invocationOf(const Command &command, const Toolchain &toolchain) {
  for (Role role : needsOf(command))
    TRY(toolchain.part(role));
  if (command.role == Role::Nvcc)
    return nvccInvocation(command, toolchain);
  bool pairedHipcc = command.role == Role::Hipcc && toolchain.releases.size() > 1;
  Role program = pairedHipcc ? Role::Clang : command.role;
  // Symbolizing a stack takes longer than the compile, and a crash report compiles again.
  Invocation invocation = {{TRY(toolchain.part(program))}, {"LLVM_DISABLE_SYMBOLIZATION=1"}};
  Strings &argv = invocation.argv;
  if (program == Role::Clang)
    llvm::append_range(argv, TRY(clangSetup(command, toolchain)));
  if (pairedHipcc)
    llvm::append_range(argv, hipccDefaults(command, toolchain));
  if (program == Role::Hipcc)
    llvm::append_values(invocation.environment, "HIP_PLATFORM=amd",
                        "ROCM_PATH=" + toolchain.roots[0].string());
  if (std::string root = toolchain.roots[0]; program == Role::OwnGenerator)
    llvm::append_values(invocation.environment, "PATH=" + root + "/bin:/usr/bin:/bin",
                        "ROCM_PATH=" + root, "XLA_FLAGS=--xla_gpu_cuda_data_dir=" + root);
  llvm::append_range(argv, command.args);
  if ((program == Role::Clang || program == Role::Hipcc) && !llvm::is_contained(argv, "-cc1"))
    argv.emplace_back("-fno-crash-diagnostics");
  return invocation;
}

DriverOutput readOutput(Role role, StringRef output) {
  if (role == Role::Nvcc)
    return readNvccOutput(output);
  if (role == Role::HostCompiler)
    return {.text = output.str(), .lastStage = Stage::HostCompile};
  return {.text = output.str(), .lastStage = factsOf(role) ? factsOf(role)->stage : std::nullopt};
}

} // namespace gpurepro
