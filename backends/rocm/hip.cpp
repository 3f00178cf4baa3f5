#include "backends/rocm/hip.h"

#include "backends/flags/options.h"
#include "backends/support/regex.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro {

Strings wavefrontSizeFlags(const Command &command) {
  static const LazyRE2 rdna = {R"(gfx1\w{3}(?::.*)?)"};
  Strings flags = {"-D__AMDGCN_WAVEFRONT_SIZE=64"};
  for (const std::string &arch : architecturesOf(command))
    if (matches(arch, *rdna) && !llvm::is_contained(command.args, "-mwavefrontsize64"))
      llvm::append_values(flags, "-Xarch_" + arch, "-U__AMDGCN_WAVEFRONT_SIZE", "-Xarch_" + arch,
                          "-D__AMDGCN_WAVEFRONT_SIZE=32");
  return flags;
}

Expected<Strings> hipSetup(const Command &command, const Toolchain &toolchain) {
  static const LazyRE2 number = {R"(#define HIP_VERSION_(?:MAJOR|MINOR|PATCH) (\d+))"};
  Path headers = TRY(toolchain.part(Role::HipHeaders));
  Strings version = allGroups(TRY(readFile(headers / "hip/hip_version.h")), *number);
  Strings flags = {"--rocm-path=" + headers.parent_path().string(),
                   "--hip-version=" + llvm::join(version, "."),
                   "--rocm-device-lib-path=" + TRY(toolchain.part(Role::DeviceLibraries)).string()};
  // Later releases of clang default to a code object that older device libraries do not know.
  if (toolchain.llvmMajor >= 20 &&
      !isFile(toolchain.parts.at(Role::DeviceLibraries) / "oclc_abi_version_600.bc"))
    flags.emplace_back("-mcode-object-version=5");

  if (toolchain.llvmMajor >= 22 && toolchain.version(Family::Rocm) < llvm::VersionTuple(7))
    llvm::append_range(flags, wavefrontSizeFlags(command));
  return flags;
}

Strings hipccDefaults(const Command &command, const Toolchain &toolchain) {
  Strings flags;
  if (toolchain.version(Family::Rocm) < llvm::VersionTuple(5, 5))
    flags.emplace_back("-std=c++11");
  std::optional<Option> level = findOption(command, FlagKind::Optimization);
  if (!level)
    flags.emplace_back("-O3");
  if (!level || level->value != "0")
    llvm::append_values(flags, "-mllvm", "-amdgpu-early-inline-all=true", "-mllvm",
                        "-amdgpu-function-calls=false");
  llvm::append_values(flags, "-x", "hip");
  return flags;
}

} // namespace gpurepro
