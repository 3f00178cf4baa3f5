#include "backends/toolchain/toolchains.h"

#include "backends/toolchain/discovery.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

Path addedList() { return cacheFolder() / "added-toolchains"; }

Strings addedRoots() { return splitList(readFileIfAny(addedList()).value_or(""), '\n'); }

/// Whether it has those of the needs that its own family can fill.
bool fills(const Toolchain &toolchain, const Roles &needs) {
  return llvm::all_of(needs, [&](Role role) {
    const RoleFacts *facts = factsOf(role);
    return toolchain.has(role) || !facts || !toolchain.version(facts->family);
  });
}

bool olderFirst(const Release &left, const Release &right) {
  return std::tie(left.family, left.version) < std::tie(right.family, right.version);
}

std::optional<Family> latestOf(StringRef name) {
  return name.consume_back("@latest") ? parseEnum<Family>(name) : std::nullopt;
}

Expected<Toolchain> fromFolder(StringRef folder, const Roles &needs) {
  Path root = realPath(folder.str());
  if (!isFolder(root))
    return unavailable("'" + folder.str() + "' is neither a release nor a folder",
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

bool isReleaseName(StringRef name) {
  Strings names = splitList(name, '+');
  return !names.empty() && names.size() <= 2 &&
         llvm::all_of(names, [](StringRef one) { return Release::parse(one) || latestOf(one); });
}

const std::vector<Toolchain> &Toolchains::everyRoot() {
  if (found)
    return *found;
  std::vector<Path> roots = usualRoots();
  llvm::append_range(roots, addedRoots());
  llvm::append_range(roots, Store::roots());
  std::set<Path> seen;
  found.emplace();
  for (const Path &root : roots)
    if (Path real = realPath(root); seen.insert(real).second)
      llvm::append_range(*found, inspectRoot(real));
  std::ranges::stable_sort(*found, [](const Toolchain &left, const Toolchain &right) {
    if (left.name == right.name)
      return left.parts.size() > right.parts.size();
    return olderFirst(left.releases[0], right.releases[0]);
  });
  return *found;
}

std::vector<Toolchain> Toolchains::installed() {
  std::lock_guard guard(mutex);
  std::vector<Toolchain> all = everyRoot();
  all.erase(std::ranges::unique(all, {}, &Toolchain::name).begin(), all.end());
  return all;
}

std::optional<Toolchain> Toolchains::findInstalled(const Release &release, const Roles &needs) {
  std::lock_guard guard(mutex);
  std::optional<Toolchain> newest;
  for (const Toolchain &toolchain : everyRoot())
    if (release.covers(toolchain.releases[0]) && fills(toolchain, needs) &&
        (!newest || newest->name != toolchain.name))
      newest = toolchain;
  return newest;
}

Expected<Toolchain> Toolchains::obtainLatest(Family family, const Roles &needs) {
  std::vector<Candidate> all = releases(family, needs);
  for (const Candidate &candidate : llvm::reverse(all)) {
    Expected<Toolchain> toolchain = obtainOne(candidate.name, needs);
    if (toolchain)
      return toolchain;
    if (Problem problem = toProblem(toolchain.takeError());
        problem.kind != ProblemKind::Unavailable)
      return raise(problem);
  }
  return unavailable("no " + spell(family) + " release is installed", whyNoDownloads(family));
}

Expected<Toolchain> Toolchains::obtainOne(StringRef name, const Roles &needs) {
  if (std::optional<Family> family = latestOf(name))
    return obtainLatest(*family, needs);
  std::optional<Release> release = Release::parse(name);
  if (!release)
    return fromFolder(name, needs);
  std::lock_guard guard(mutex);
  if (std::optional<Toolchain> toolchain = findInstalled(*release, needs))
    return *toolchain;
  if (std::string why = whyNoDownloads(release->family); !why.empty())
    return unavailable(name.str() + " is not installed, and " + why);
  std::vector<Release> offered = TRY(store.offered(release->family));
  std::erase_if(offered, [&](const Release &other) { return !release->covers(other); });
  if (offered.empty())
    return unavailable(name.str() + " is not installed, and conda-forge does not have it",
                       "install it and name its folder with --toolchain");
  TRY(store.fetch(offered.back(), needs));
  downloads.push_back(offered.back().name());
  found.reset();
  if (std::optional<Toolchain> toolchain = findInstalled(*release, needs))
    return *toolchain;
  return unavailable("the packages of " + name.str() + " lack a program that this job needs");
}

Expected<Toolchain> Toolchains::obtain(StringRef name, const Roles &needs) {
  auto [first, second] = name.split('+');
  bool paired = !second.empty() && (isReleaseName(name) || !isFolder(name.str()));
  Toolchain toolchain = TRY(obtainOne(paired ? first : name, needs));
  if (paired)
    toolchain = pairToolchains(toolchain, TRY(obtainOne(second, needs)));
  std::lock_guard guard(mutex);
  toolchain.parts.insert(supplied.begin(), supplied.end());
  return toolchain;
}

bool Toolchains::fetched(StringRef name) {
  std::lock_guard guard(mutex);
  return llvm::any_of(splitList(name, '+'),
                      [&](auto &one) { return llvm::is_contained(downloads, one); });
}

void Toolchains::supply(Role role, const Path &part) {
  std::lock_guard guard(mutex);
  supplied[role] = part;
}

bool Toolchains::isInstalled(StringRef name, const Roles &needs) {
  return llvm::all_of(splitList(name, '+'), [&](StringRef one) {
    std::optional<Release> release = Release::parse(one);
    return release ? findInstalled(*release, needs).has_value() : !latestOf(one);
  });
}

std::vector<Candidate> Toolchains::releases(Family family, const Roles &needs) {
  std::lock_guard guard(mutex);
  std::vector<Release> all;
  for (const Toolchain &toolchain : everyRoot())
    if (toolchain.releases[0].family == family && fills(toolchain, needs))
      all.push_back(toolchain.releases[0]);
  std::vector<Release> offered =
      llvm::expectedToStdOptional(store.offered(family)).value_or(std::vector<Release>());
  for (const Release &release : llvm::reverse(offered)) {
    Release line = {family, llvm::VersionTuple(release.version.getMajor(),
                                               release.version.getMinor().value_or(0))};
    if (llvm::none_of(all, [&](const Release &known) { return line.covers(known); }))
      all.push_back(release);
  }
  std::ranges::sort(all, olderFirst);
  std::vector<Candidate> candidates;
  for (const Release &release : all)
    if (candidates.empty() || candidates.back().name != release.name())
      candidates.push_back({release.name(), findInstalled(release, needs).has_value()});
  return candidates;
}

std::string Toolchains::whyNoDownloads(Family family) {
  std::lock_guard guard(mutex);
  Expected<std::vector<Release>> offered = store.offered(family);
  return offered ? "" : toProblem(offered.takeError()).text();
}

Expected<Toolchain> Toolchains::add(const Path &folder) {
  std::lock_guard guard(mutex);
  Toolchain toolchain = TRY(fromFolder(folder.string(), {}));
  FileLock lock = TRY(FileLock::acquire(addedList().string() + ".lock", FileLock::Wait::Yes));
  Strings roots = addedRoots();
  addOnce(roots, toolchain.roots[0]);
  TRY(writeFile(addedList(), llvm::join(roots, "\n")));
  found.reset();
  toolchain.name = toolchain.releases[0].name();
  return toolchain;
}

Error Toolchains::remove(StringRef name) {
  std::lock_guard guard(mutex);
  FileLock lock = TRY(FileLock::acquire(addedList().string() + ".lock", FileLock::Wait::Yes));
  std::optional<Release> release = Release::parse(name);
  Strings added = addedRoots();
  size_t removed = std::erase(added, realPath(name.str()).string());
  for (const Toolchain &toolchain : everyRoot()) {
    if (!release || !release->covers(toolchain.releases[0]))
      continue;
    removed += std::erase(added, toolchain.roots[0].string());
    if (llvm::is_contained(Store::roots(), toolchain.roots[0])) {
      TRY(Store::remove(toolchain.roots[0]));
      ++removed;
    }
  }
  found.reset();
  if (!removed)
    return badInput("gpurepro neither fetched nor was given " + name.str(),
                    "it removes nothing else; see `gpurepro toolchains list`");
  return writeFile(addedList(), llvm::join(added, "\n"));
}

} // namespace gpurepro
