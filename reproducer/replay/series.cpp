#include "reproducer/replay/series.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

/// The first preferred release of the family, else the newest installed, else the newest.
std::string choose(Session &session, Family family, const Roles &needs, const Strings &preferred) {
  std::vector<ListedToolchain> all = session.toolchains.releases(family, needs);
  for (const std::string &name : preferred)
    for (const Release &release : ToolchainId(name).releases())
      for (const ListedToolchain &candidate : llvm::reverse(all))
        if (release.covers(*Release::parse(candidate.name)))
          return candidate.name;
  for (const ListedToolchain &candidate : llvm::reverse(all))
    if (candidate.installed)
      return candidate.name;
  return spell(family) + "@latest";
}

Expected<Series> selectedSeries(Session &session, const Roles &needs, const Partner &partner) {
  Series series;
  std::vector<Toolchain> selected;
  for (const std::string &given : session.settings.toolchains) {
    if (ToolchainId id(given); !id.isRelease() && !id.isPair() && !isFolder(given))
      return badInput("--toolchain " + given + " is neither a release nor a folder",
                      "name one like cuda@13.0, llvm@22 or rocm@5.2.3+llvm@19");
    std::string name = completeName(session, given, needs, partner.preferred);
    std::string why = given + " has no part in this case";
    std::optional<Toolchain> toolchain;
    if (!name.empty())
      toolchain = TRY(obtainIfAvailable(session, name, needs, why));
    if (toolchain)
      selected.push_back(*toolchain);
    else
      series.gaps.push_back(why);
  }
  auto age = [](const Toolchain &toolchain) {
    return std::tuple(toolchain.version(Family::Rocm), toolchain.version(Family::Cuda),
                      toolchain.llvmMajor, toolchain.version(Family::Gcc));
  };
  if (llvm::all_of(session.settings.toolchains,
                   [](const ToolchainId &id) { return id.isRelease(); }))
    std::ranges::stable_sort(selected, {}, age);
  for (const Toolchain &toolchain : selected)
    if (llvm::none_of(series.candidates, [&](auto &known) { return known.name == toolchain.name; }))
      series.candidates.push_back({toolchain.name, true});
  return series;
}

Expected<std::vector<ListedToolchain>> rocmSeries(Session &session, const Roles &needs) {
  std::vector<ListedToolchain> series = session.toolchains.releases(Family::Rocm, needs);
  if (series.empty())
    return series;
  Toolchain newest = TRY(session.toolchains.obtain(series.back().name, needs));
  for (const ListedToolchain &llvm : session.toolchains.releases(Family::Llvm, needs))
    if (Release::parse(llvm.name)->version.getMajor() > newest.llvmMajor)
      series.push_back({newest.name + "+" + llvm.name, llvm.installed});
  return series;
}

} // namespace

std::optional<Release> gccAmong(const Strings &names) {
  for (const ToolchainId id : names)
    for (const Release &release : id.releases())
      if (release.family == Family::Gcc)
        return release;
  return std::nullopt;
}

std::string completeName(Session &session, StringRef name, const Roles &needs,
                         const Strings &preferred) {
  ToolchainId id(name.str());
  std::optional<Family> family = id.family();
  // A folder of LLVM alone gets a CUDA or ROCm beside it, as a release of LLVM does.
  if (!family && !id.isPair())
    if (std::optional<Toolchain> inside =
            llvm::expectedToStdOptional(session.toolchains.obtain(id, needs));
        inside && inside->version(Family::Llvm) && needs.contains(Role::Clang) &&
        llvm::none_of(needs, [&](Role role) {
          return factsOf(role) && factsOf(role)->family != Family::Llvm && inside->has(role);
        }))
      family = Family::Llvm;
  if (!family || id.isPair())
    return name.str();
  auto other = [&](Family wanted) { return choose(session, wanted, needs, preferred); };
  bool clangOnCuda = usesFamily(needs, Family::Cuda) && usesFamily(needs, Family::Llvm);
  bool usesGcc = usesFamily(needs, Family::Gcc);
  if (family == Family::Gcc && usesGcc)
    return other(Family::Cuda) + "+" + name.str();
  if (std::optional<Release> gcc = gccAmong(preferred); gcc && family == Family::Cuda && usesGcc)
    return name.str() + "+" + gcc->name();
  if (family == Family::Cuda && clangOnCuda)
    return other(Family::Llvm) + "+" + name.str();
  if (family == Family::Llvm && clangOnCuda)
    return name.str() + "+" + other(Family::Cuda);
  if (family == Family::Llvm && usesFamily(needs, Family::Rocm)) {
    std::string rocm = other(Family::Rocm);
    for (const Toolchain &installed : session.toolchains.installed())
      if (installed.name == rocm && id.isRelease() &&
          installed.release(Family::Llvm) == Release::parse(name))
        return rocm;
    return rocm + "+" + name.str();
  }
  // ROCm has LLVM's programs too.
  bool serves = usesFamily(needs, *family) ||
                (family == Family::Rocm && usesFamily(needs, Family::Llvm) && !clangOnCuda);
  return serves ? name.str() : "";
}

Expected<Series> seriesFor(Session &session, const Roles &needs, const Partner &partner) {
  if (!session.settings.toolchains.empty())
    return selectedSeries(session, needs, partner);
  Series series;
  Family family = usesFamily(needs, Family::Cuda) ? Family::Cuda : Family::Llvm;
  if (usesFamily(needs, Family::Rocm)) {
    series.candidates = TRY(rocmSeries(session, needs));
    if (series.candidates.empty())
      series.gaps.emplace_back("no ROCm is installed; install it (Debian: hipcc), or name its "
                               "folder with --toolchain");
  } else {
    if (usesFamily(needs, partner.varied))
      family = partner.varied;
    for (const ListedToolchain &release : session.toolchains.releases(family, needs)) {
      std::string name = completeName(session, release.name, needs, partner.preferred);
      series.candidates.push_back({name, session.toolchains.isInstalled(name, needs)});
    }
  }
  if (std::string why = session.toolchains.whyNoDownloads(family, needs); !why.empty())
    series.gaps.push_back("only installed releases were tried: " + why);
  return series;
}

Expected<std::optional<Toolchain>> obtainIfAvailable(Session &session, StringRef name,
                                                     const Roles &needs, std::string &why) {
  Expected<Toolchain> toolchain = session.toolchains.obtain(name.str(), needs);
  if (toolchain)
    return std::move(*toolchain);
  why = TRY(takeUnavailable(toolchain.takeError()));
  return std::nullopt;
}

} // namespace gpurepro
