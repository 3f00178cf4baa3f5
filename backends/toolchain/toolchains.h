// The toolchains that this machine has or can fetch, from all their sources.
#pragma once

#include "backends/support/text.h"
#include "backends/toolchain/source.h"

#include <mutex>

namespace gpurepro {

/// A toolchain that a search may try.
struct ListedToolchain {
  std::string name;
  bool installed = false;
};

/// The user's installations, and conda-forge.
ToolchainSources defaultSources(Network network);

/// Thread-safe. A download delays only other downloads. `needs` are the roles that a job uses.
class Toolchains {
public:
  explicit Toolchains(Network network) : Toolchains(defaultSources(network)) {}
  explicit Toolchains(ToolchainSources sources) : sources(std::move(sources)) {}

  /// By family, and then oldest first.
  std::vector<Toolchain> installed();

  /// Fetches what is missing. What cannot be had is `Unavailable`, with the way to get it.
  Expected<Toolchain> obtain(const ToolchainId &id, const Roles &needs);
  /// Fetches a library's headers for the toolchain's CUDA release; see libraries.h.
  Error obtainHeaders(const Toolchain &toolchain, const ToolkitLibrary &library);
  /// True when `obtain` would download nothing.
  bool isInstalled(const ToolchainId &id, const Roles &needs);
  /// True when this process downloaded it.
  bool fetched(const ToolchainId &id);

  /// A family's releases, oldest first: the installed ones, and the last patch of each other.
  std::vector<ListedToolchain> releases(Family family, const Roles &needs);
  /// Why `releases` holds only installed ones, and how to get more. Empty if it holds others.
  std::string whyNoDownloads(Family family, const Roles &needs = {});

  /// Gives every toolchain a part of the user's own. Call it before any other thread starts.
  void supply(Role role, const Path &part) { supplied[role] = part; }

  /// Remembers a folder as an installed toolchain.
  Expected<Toolchain> add(const Path &folder);
  /// Deletes a fetched toolchain, or forgets an added folder, whose files stay.
  Error remove(const std::string &name);

private:
  using Offers = std::map<Release, ToolchainSource *>;

  Expected<Toolchain> obtainPart(const ToolchainId::Part &part, const Roles &needs);
  Expected<Toolchain> obtainLatest(Family family, const Roles &needs);
  Expected<Offers> offers(Family family, const Roles &needs);
  /// Unlike `installed`, this has a release once for each folder that holds it, the fullest first.
  std::vector<Toolchain> everyRoot();
  void forgetRoots();
  std::optional<Toolchain> findInstalled(const Release &release, const Roles &needs);

  ToolchainSources sources;
  std::map<Role, Path> supplied;
  std::mutex mutex;
  std::vector<Release> downloads;
  std::optional<std::vector<Toolchain>> found;
};

} // namespace gpurepro
