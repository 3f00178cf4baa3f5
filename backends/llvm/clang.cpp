#include "backends/llvm/clang.h"

#include "backends/flags/options.h"
#include "backends/rocm/hip.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Config/llvm-config.h"

namespace gpurepro {
namespace {

bool hasFlag(const std::vector<Option> &options, StringRef name) {
  return llvm::any_of(options, [&](const Option &option) {
    return option.name == name || option.words[0] == name;
  });
}

} // namespace

std::optional<GpuLanguage> languageOf(const Command &clang) {
  if (clang.role == Role::Hipcc)
    return GpuLanguage::Hip;
  std::optional<GpuLanguage> language;
  for (const Option &option : parseOptions(clang)) {
    StringRef value = option.value;
    if (option.kind == FlagKind::Architecture)
      return value.starts_with("gfx") ? GpuLanguage::Hip : GpuLanguage::Cuda;
    if (option.kind == FlagKind::Language && (value == "hip" || value == "cuda"))
      language = value == "hip" ? GpuLanguage::Hip : GpuLanguage::Cuda;
    if (option.kind == FlagKind::Input && !language &&
        (value.ends_with(".hip") || value.ends_with(".cu")))
      language = value.ends_with(".hip") ? GpuLanguage::Hip : GpuLanguage::Cuda;
  }
  return language;
}

Roles clangNeeds(const Command &command) {
  using enum Role;
  if (command.role == Hipcc)
    return {Hipcc, HipHeaders, DeviceLibraries, Clang, Lld, Bundler};
  std::vector<Option> options = parseOptions(command);
  std::optional<GpuLanguage> language = languageOf(command);
  Roles needs = {Clang};
  if (!language || hasFlag(options, "-cc1"))
    return needs;
  bool hip = language == GpuLanguage::Hip;
  if (!hasFlag(options, "-nogpuinc"))
    needs.insert(hip ? HipHeaders : CudaHeaders);
  if (!hasFlag(options, "-nogpulib"))
    needs.insert(hip ? DeviceLibraries : Libdevice);
  bool stopsEarly =
      hasFlag(options, "-fsyntax-only") || (hasFlag(options, "--cuda-device-only") &&
                                            (hasFlag(options, "-S") || hasFlag(options, "-E")));
  if (!stopsEarly)
    needs.merge(hip ? Roles{Lld, Bundler} : Roles{Ptxas, Fatbinary, CudaHeaders});
  return needs;
}

Expected<Strings> clangSetup(const Command &command, const Toolchain &toolchain) {
  Strings flags;
  if (!command.args.empty() && command.args[0] == "-cc1")
    return flags;
  if (isFolder(TRY(toolchain.part(Role::Clang)).parent_path().parent_path() / "conda-meta"))
    flags = {"--no-default-config", "--sysroot=/", "--gcc-toolchain=/usr",
             "--target=" LLVM_HOST_TRIPLE};
  Roles needs = clangNeeds(command);
  if (needs.contains(Role::HipHeaders) || needs.contains(Role::DeviceLibraries))
    llvm::append_range(flags, TRY(hipSetup(command, toolchain)));
  for (auto [release, root] : llvm::zip(toolchain.releases, toolchain.roots)) {
    if (release.family != Family::Cuda)
      continue;
    // A conda toolkit has its headers and libdevice together only in its target's folder.
    Path headers = toolchain.has(Role::CudaHeaders) ? toolchain.parts.at(Role::CudaHeaders) : "";
    bool conda = isFolder(root / "conda-meta") && !headers.empty();
    flags.push_back("--cuda-path=" + (conda ? headers.parent_path() : root).string());
  }
  // Clang runs the programs that lie beside it, unless it is told where the toolchain's are.
  for (Role role : {Role::Lld, Role::Ptxas})
    if (needs.contains(role))
      if (Path folder = TRY(toolchain.part(role)).parent_path();
          folder != toolchain.parts.at(Role::Clang).parent_path())
        flags.push_back("-B" + folder.string());
  return flags;
}

} // namespace gpurepro
