#include "reproducer/cli/subcommands.h"

#include "backends/drivers/driver.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro::cli {
namespace {

void printToolchain(const Common &common, const Toolchain &toolchain) {
  constexpr size_t nameWidth = 15;
  Strings roles;
  for (const auto &[role, path] : toolchain.parts)
    roles.push_back(spell(role));
  if (common.json)
    return printJsonLine(json::Object{{"name", toJson(toolchain.name)},
                                      {"root", jsonText(toolchain.roots[0].string())},
                                      {"roles", toJson(roles)}});
  printLine(printable(padded(toolchain.name, nameWidth) + toolchain.roots[0].string()));
}

Expected<int> list(const Common &common) {
  std::vector<Toolchain> all = Toolchains(common.settings.network).installed();
  for (const Toolchain &toolchain : all)
    printToolchain(common, toolchain);
  if (all.empty() && !common.json)
    printLine("no toolchain is installed; try `gpurepro toolchains install cuda@latest`");
  return Done;
}

Expected<int> install(const Common &common, const Strings &names) {
  Roles needs = needsOf(Job{{{Role::Nvcc}}});
  needs.merge(Roles{Role::Clang, Role::Lld, Role::Bundler, Role::Llc});
  Toolchains toolchains(common.settings.network);
  for (const std::string &name : names) {
    if (!ToolchainId(name).isRelease())
      return badInput("'" + name + "' is not a release", "name one like cuda@13.0 or llvm@19");
    printToolchain(common, TRY(toolchains.obtain(name, needs)));
  }
  return Done;
}

Expected<int> add(const Common &common, const Strings &folders) {
  for (const std::string &folder : folders) {
    Expected<Toolchain> added = Toolchains(Network::Offline).add(folder);
    if (!added)
      return badInput(toProblem(added.takeError()).text());
    printToolchain(common, *added);
  }
  return Done;
}

Expected<int> remove(const Strings &names) {
  for (const std::string &name : names)
    TRY(Toolchains(Network::Offline).remove(name));
  return Done;
}

} // namespace

std::vector<Subcommand> toolchainsSubcommands() {
  auto names = std::make_shared<Strings>();
  return {
      {"toolchains list", "List the installed toolchains", "gpurepro toolchains list", {}, list},
      {"toolchains install",
       "Fetch releases from conda-forge",
       "gpurepro toolchains install cuda@12.9 llvm@20",
       {{"NAME", names.get(), "A release"}},
       [names](const Common &common) { return install(common, *names); }},
      {"toolchains add",
       "Remember a toolchain's folder",
       "gpurepro toolchains add /opt/cuda-12.3",
       {{"FOLDER", names.get(), "The folder above its bin"}},
       [names](const Common &common) { return add(common, *names); }},
      {"toolchains remove",
       "Delete a fetched release, or forget an added folder",
       "gpurepro toolchains remove cuda@12.9",
       {{"NAME", names.get(), "A release or folder"}},
       [names](const Common &) { return remove(*names); }},
  };
}

} // namespace gpurepro::cli
