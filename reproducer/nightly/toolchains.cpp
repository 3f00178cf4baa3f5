#include "reproducer/nightly/toolchains.h"

#include "backends/support/regex.h"
#include "reproducer/replay/series.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro::nightly {
namespace {

/// A range's releases, or else the entry itself.
Strings expand(Session &session, const std::string &entry, const Roles &needs) {
  std::optional<ReleaseRange> range = ReleaseRange::parse(entry);
  if (!range)
    return {entry};
  Strings names;
  for (const ListedToolchain &candidate : session.toolchains.releases(range->first.family, needs))
    if (range->holds(candidate.name))
      names.push_back(candidate.name);
  return names;
}

std::string withFoldersLocated(const Config &config, const std::string &name) {
  if (isFolder(config.locate(name)) && !ToolchainId(name).isRelease())
    return config.locate(name);
  ToolchainId id(name);
  for (ToolchainId::Part &part : id.parts)
    if (auto *folder = std::get_if<Path>(&part))
      *folder = config.locate(folder->string());
  return id.name();
}

/// Explains why a range is empty, or why its newest release is absent and cannot be fetched.
/// Returns "" if the range is complete.
std::string whyIncomplete(Session &session, const std::string &entry, const Strings &names) {
  std::optional<ReleaseRange> range = ReleaseRange::parse(entry);
  if (names.empty())
    return "no release in this range is installed or can be fetched";
  if (!range || !range->last || range->last->covers(*Release::parse(names.back())))
    return "";
  std::string why = session.toolchains.whyNoDownloads(range->last->family);
  return why.empty() ? "" : range->last->name() + " is not installed, and " + why;
}

} // namespace

std::optional<ReleaseRange> ReleaseRange::parse(StringRef entry) {
  auto [from, to] = entry.split("..");
  std::optional<Release> first = Release::parse(from);
  if (!first || !entry.contains(".."))
    return std::nullopt;
  std::string family = spell(first->family) + "@";
  to.consume_front(family);
  if (to.empty() || to == "latest")
    return ReleaseRange{*first};
  std::optional<Release> last = Release::parse(family + to.str());
  if (!last || (last->version < first->version && !last->covers(*first)))
    return std::nullopt;
  return ReleaseRange{*first, last};
}

bool ReleaseRange::holds(StringRef name) const {
  std::optional<Release> release = Release::parse(name);
  return release && release->family == first.family && release->version >= first.version &&
         (!last || release->version <= last->version || last->covers(*release));
}

Error checkToolchainEntry(const std::string &entry) {
  static const LazyRE2 meantAsRelease = {R"(\w*@[^/]*)"};
  if (ToolchainId(entry).isRelease() || ReleaseRange::parse(entry) ||
      !matches(entry, *meantAsRelease))
    return Error::success();
  return badInput("'" + entry + "' is not a toolchain",
                  "write cuda@13.0, cuda@latest, cuda@12.6..13.0 (oldest first), llvm@22, "
                  "rocm@5.2.3+llvm@19, or a folder such as ./build");
}

Expected<std::vector<TrackedToolchain>> resolveToolchains(Session &session, const Config &config,
                                                          const Roles &needs,
                                                          std::vector<MissingInput> &missing) {
  std::vector<TrackedToolchain> toolchains;
  for (const std::string &entry : config.toolchains) {
    Strings names = expand(session, entry, needs);
    if (std::string why = whyIncomplete(session, entry, names); !why.empty())
      missing.push_back({entry, why});
    for (const std::string &name : names) {
      std::string why, located = withFoldersLocated(config, name);
      std::optional<Toolchain> found = TRY(obtainIfAvailable(session, located, needs, why));
      // Keep a release that lacks one row's program, because the other rows can still use it.
      if (std::string ignored; !found)
        found = TRY(obtainIfAvailable(session, located, {}, ignored));
      if (!found && !ToolchainId(name).isRelease() && !ToolchainId(name).isPair() &&
          !isFolder(located))
        missing.push_back({name, "there is no folder " + located});
      else if (!found)
        missing.push_back({name, why});
      else if (!ToolchainId(name).isRelease())
        toolchains.push_back({name, *found, name});
      else if (llvm::none_of(toolchains, [&](const TrackedToolchain &tracked) {
                 return tracked.label == found->name;
               }))
        toolchains.push_back({name, *found, found->name});
    }
  }
  return toolchains;
}

} // namespace gpurepro::nightly
