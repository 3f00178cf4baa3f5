#include "backends/toolchain/toolchains.h"

#include "backends/support/interrupt.h"
#include "backends/toolchain/sources/conda.h"
#include "backends/toolchain/sources/installed.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

/// True when the toolchain fills each of the needs that belongs to its own family.
bool fills(const Toolchain &toolchain, const Roles &needs) {
  return llvm::all_of(needs, [&](Role role) {
    const RoleFacts *facts = factsOf(role);
    return toolchain.has(role) || !facts || !toolchain.version(facts->family);
  });
}

Expected<Toolchain> fromFolder(const std::string &folder, const Roles &needs) {
  Path root = realPath(folder);
  if (!isFolder(root))
    return unavailable("'" + folder + "' is neither a release nor a folder",
                       "name one like cuda@13.0, llvm@22 or rocm@5.2.3+llvm@19");
  std::vector<Toolchain> inside = inspectRoot(root);
  if (inside.empty())
    return unavailable(root.string() + " holds no CUDA, ROCm or LLVM toolchain that runs",
                       "name the folder that has bin/nvcc, bin/hipcc or bin/clang++ in it");
  auto filled = [&](const Toolchain &toolchain) {
    return llvm::count_if(needs, [&](Role role) { return toolchain.has(role); });
  };
  Toolchain best = *std::ranges::max_element(inside, {}, filled);
  best.name = root;
  return best;
}

} // namespace

ToolchainSources defaultSources(Network network) {
  return {std::make_shared<InstalledSource>(), std::make_shared<CondaSource>(network)};
}

std::vector<Toolchain> Toolchains::everyRoot() {
  std::lock_guard guard(mutex);
  if (found)
    return *found;
  std::vector<Toolchain> all;
  for (const auto &source : sources)
    llvm::append_range(all, source->installed());
  std::ranges::stable_sort(all, [](const Toolchain &left, const Toolchain &right) {
    return left.name == right.name ? left.parts.size() > right.parts.size()
                                   : left.releases < right.releases;
  });
  // A toolchain that was interrupted while it told its version would seem to be missing.
  if (!llvm::errorToBool(checkInterrupt()))
    found = all;
  return all;
}

void Toolchains::forgetRoots() {
  std::lock_guard guard(mutex);
  found.reset();
}

std::vector<Toolchain> Toolchains::installed() {
  std::vector<Toolchain> all = everyRoot();
  all.erase(std::ranges::unique(all, {}, &Toolchain::name).begin(), all.end());
  return all;
}

std::optional<Toolchain> Toolchains::findInstalled(const Release &release, const Roles &needs) {
  std::optional<Toolchain> newest;
  for (const Toolchain &toolchain : everyRoot())
    if (release.covers(toolchain.releases[0]) && fills(toolchain, needs) &&
        (!newest || newest->name != toolchain.name))
      newest = toolchain;
  return newest;
}

Expected<Toolchains::Offers> Toolchains::offers(Family family, const Roles &needs) {
  Offers all;
  for (const auto &source : sources)
    for (const Release &release : TRY(source->offered(family, needs)))
      all.emplace(release, source.get());
  return all;
}

Expected<Toolchain> Toolchains::obtainLatest(Family family, const Roles &needs) {
  std::vector<ListedToolchain> all = releases(family, needs);
  for (const ListedToolchain &listed : llvm::reverse(all)) {
    Expected<Toolchain> toolchain = obtain(listed.name, needs);
    if (toolchain)
      return toolchain;
    TRY(takeUnavailable(toolchain.takeError()));
  }
  return unavailable("no " + spell(family) + " release is installed", whyNoDownloads(family));
}

Expected<Toolchain> Toolchains::obtainPart(const ToolchainId::Part &part, const Roles &needs) {
  if (const auto *latest = std::get_if<ToolchainId::Latest>(&part))
    return obtainLatest(latest->family, needs);
  if (const auto *folder = std::get_if<Path>(&part))
    return fromFolder(*folder, needs);
  const auto &release = std::get<Release>(part);
  if (std::optional<Toolchain> toolchain = findInstalled(release, needs))
    return *toolchain;
  Expected<Offers> offered = offers(release.family, needs);
  if (!offered)
    return unavailable(release.name() + " is not installed, and " +
                       TRY(takeUnavailable(offered.takeError())));
  std::erase_if(*offered, [&](const auto &offer) { return !release.covers(offer.first); });
  if (offered->empty())
    return unavailable(release.name() + " is not installed, and conda-forge does not have it",
                       "install it and name its folder with --toolchain");
  auto [newest, source] = *offered->rbegin();
  TRY(source->fetch(newest, needs));
  {
    std::lock_guard guard(mutex);
    downloads.push_back(newest);
    found.reset();
  }
  if (std::optional<Toolchain> toolchain = findInstalled(release, needs))
    return *toolchain;
  return unavailable("the packages of " + release.name() + " lack a program that this job needs");
}

Expected<Toolchain> Toolchains::obtain(const ToolchainId &id, const Roles &needs) {
  Toolchain toolchain = TRY(obtainPart(id.parts[0], needs));
  if (id.isPair())
    toolchain = pairToolchains(toolchain, TRY(obtainPart(id.parts[1], needs)));
  toolchain.parts.insert(supplied.begin(), supplied.end());
  return toolchain;
}

Error Toolchains::obtainHeaders(const Toolchain &toolchain, const ToolkitLibrary &library) {
  std::string why;
  for (const auto &source : sources) {
    Error error =
        source->fetchHeaders(*toolchain.release(Family::Cuda), library, libraryFolderOf(toolchain));
    if (!error)
      return error;
    why = TRY(takeUnavailable(std::move(error)));
  }
  return unavailable(toolchain.name + " lacks " + library.name + "'s headers, and " + why);
}

bool Toolchains::fetched(const ToolchainId &id) {
  std::lock_guard guard(mutex);
  return llvm::any_of(id.releases(), [&](auto &one) { return llvm::is_contained(downloads, one); });
}

bool Toolchains::isInstalled(const ToolchainId &id, const Roles &needs) {
  return llvm::all_of(id.parts, [&](const ToolchainId::Part &part) {
    const auto *release = std::get_if<Release>(&part);
    return release ? findInstalled(*release, needs).has_value()
                   : std::holds_alternative<Path>(part);
  });
}

std::vector<ListedToolchain> Toolchains::releases(Family family, const Roles &needs) {
  std::map<Release, bool> isInstalled;
  for (const Toolchain &toolchain : everyRoot())
    if (toolchain.releases[0].family == family && fills(toolchain, needs))
      isInstalled[toolchain.releases[0]] = true;
  Offers offered = llvm::expectedToStdOptional(offers(family, needs)).value_or(Offers());
  for (const auto &[release, source] : llvm::reverse(offered)) {
    Release line = {family, llvm::VersionTuple(release.version.getMajor(),
                                               release.version.getMinor().value_or(0))};
    if (llvm::none_of(isInstalled, [&](const auto &known) { return line.covers(known.first); }))
      isInstalled[release] = false;
  }
  std::vector<ListedToolchain> listed;
  listed.reserve(isInstalled.size());
  for (const auto &[release, installed] : isInstalled)
    listed.push_back({release.name(), installed});
  return listed;
}

std::string Toolchains::whyNoDownloads(Family family, const Roles &needs) {
  Expected<Offers> offered = offers(family, needs);
  return offered ? "" : toProblem(offered.takeError()).text();
}

Expected<Toolchain> Toolchains::add(const Path &folder) {
  Toolchain toolchain = TRY(fromFolder(folder, {}));
  TRY(InstalledSource::add(toolchain.roots[0]));
  forgetRoots();
  toolchain.name = toolchain.releases[0].name();
  return toolchain;
}

Error Toolchains::remove(const std::string &name) {
  std::optional<Release> release = Release::parse(name);
  bool removed = TRY(InstalledSource::forget(realPath(name)));
  for (const Toolchain &toolchain : everyRoot()) {
    if (!release || !release->covers(toolchain.releases[0]))
      continue;
    removed |= TRY(InstalledSource::forget(toolchain.roots[0]));
    if (llvm::is_contained(CondaSource::roots(), toolchain.roots[0])) {
      TRY(CondaSource::remove(toolchain.roots[0]));
      removed = true;
    }
  }
  forgetRoots();
  return removed ? Error::success()
                 : badInput("gpurepro neither fetched nor was given " + name,
                            "it removes nothing else; see `gpurepro toolchains list`");
}

} // namespace gpurepro
