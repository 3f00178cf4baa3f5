#include "backends/invocation.h"

#include "backends/cuda/nvcc.h"
#include "backends/flags/options.h"
#include "backends/llvm/clang.h"
#include "backends/rocm/hip.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {

namespace {

constexpr const char *gccHeaderList = ".gcc-headers", *clangHeaderList = ".clang-headers";

/// A variable that a driver reads as more flags.
struct FlagVariable {
  enum Place { Before, After };

  Roles drivers;
  const char *name;
  Place place;
  /// Put before each item of the value. When null, the value holds whole flags.
  const char *flag = nullptr;
  char separator = ':';
};

const std::vector<FlagVariable> &flagVariables() {
  using enum Role;
  using enum FlagVariable::Place;
  static const std::vector<FlagVariable> table = {
      {{Nvcc}, "NVCC_PREPEND_FLAGS", Before},
      {{Nvcc}, "NVCC_APPEND_FLAGS", After},
      {{Nvcc}, "NVCC_CCBIN", Before, "-ccbin="},
      {{Nvcc}, "INCLUDES", After},
      {{Nvcc}, "PTXAS_FLAGS", After, "-Xptxas=", ' '},
      {{Nvcc}, "CUDAFE_FLAGS", After, "-Xcudafe=", ' '},
      {{Hipcc}, "HIPCC_COMPILE_FLAGS_APPEND", After},
      {{Hipcc}, "HCC_AMDGPU_TARGET", After, "--offload-arch=", ','},
      {{Nvcc, Hipcc, Clang}, "CPATH", After, "-I"},
      {{Nvcc, Hipcc, Clang}, "CPLUS_INCLUDE_PATH", After, "-isystem="},
  };
  return table;
}

} // namespace

Strings headerListVariables(const Path &folder) {
  // GCC ends the file's name at a space, so its name is relative.
  return {std::string("SUNPRO_DEPENDENCIES=") + gccHeaderList, "CC_PRINT_HEADERS=1",
          "CC_PRINT_HEADERS_FILE=" + (folder / clangHeaderList).string()};
}

Strings readHeaderLists(const Path &folder) {
  std::set<std::string> headers;
  // Clang prints a path a line, and GCC prints a rule for Make.
  for (const char *list : {gccHeaderList, clangHeaderList}) {
    std::string text =
        std::filesystem::is_symlink(folder / list) ? "" : readFileIfAny(folder / list).value_or("");
    for (StringRef line : splitLines(text))
      for (const std::string &word :
           list == gccHeaderList ? splitCommand(line) : Strings{line.ltrim(". ").str()})
        if (word.starts_with('/'))
          headers.insert(Path(word).lexically_normal());
  }
  return {headers.begin(), headers.end()};
}

Command withEnvironmentFlags(Command command) {
  bool namesTargets = !architecturesOf(command).empty();
  for (const FlagVariable &row : flagVariables()) {
    std::string value = row.drivers.contains(command.role) ? environmentValue(row.name) : "";
    Strings words = row.flag ? Strings() : splitCommand(value);
    if (row.flag)
      for (const std::string &item : splitList(value, row.separator))
        words.push_back(row.flag + item);
    // A target from the environment is only a default.
    if (row.flag && namesTargets && !architecturesOf({command.role, words}).empty())
      continue;
    Strings &args = command.args;
    args.insert(row.place == FlagVariable::Before ? args.begin() : args.end(), words.begin(),
                words.end());
  }
  return command;
}

Strings ignoredVariables(Role role) {
  Strings names = role == Role::Nvcc    ? Strings{"CICC_PATH", "NVVMIR_LIBRARY_DIR"}
                  : role == Role::Hipcc ? Strings{"HIP_CLANG_PATH", "DEVICE_LIB_PATH"}
                                        : Strings{"HIP_DEVICE_LIB_PATH"};
  names.emplace_back("CCC_OVERRIDE_OPTIONS");
  std::erase_if(names, [](auto &name) { return environmentValue(name.c_str()).empty(); });
  return names;
}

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
