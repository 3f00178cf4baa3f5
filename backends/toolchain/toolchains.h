// The toolchains that this machine has or can fetch.
#pragma once

#include "backends/support/text.h"
#include "backends/toolchain/store.h"
#include "backends/toolchain/toolchain.h"

#include <mutex>

namespace gpurepro {

/// A toolchain that a search may try.
struct Candidate {
  std::string name;
  bool installed = false;
};

/// Thread-safe. `needs` are the roles that a job uses: only their packages are fetched.
class Toolchains {
public:
  explicit Toolchains(Network network) : store(network) {}

  /// Found on this machine or fetched earlier, by family and then oldest first.
  std::vector<Toolchain> installed();

  /// Resolves `cuda@13.0.88`, `cuda@13.0`, `cuda@latest`, `rocm@5.2.3+llvm@19` or a folder,
  /// fetching what is missing. What cannot be had is `Unavailable`, with the way to get it.
  /// A name that came from a log or a case must pass `isReleaseName` first.
  Expected<Toolchain> obtain(StringRef name, const Roles &needs);
  /// True when `obtain` would download nothing.
  bool isInstalled(StringRef name, const Roles &needs);

  /// True when this process downloaded it.
  bool fetched(StringRef name);

  /// A family's releases, oldest first: the installed ones, and the last patch of each other.
  std::vector<Candidate> releases(Family family, const Roles &needs);
  /// Why `releases` holds only installed ones, and how to get more; else empty.
  std::string whyNoDownloads(Family family);

  /// Gives every toolchain obtained from now on a part of the user's own.
  void supply(Role role, const Path &part);

  /// Remembers a folder as an installed toolchain.
  Expected<Toolchain> add(const Path &folder);
  /// Deletes a fetched toolchain, or forgets an added folder, whose files stay.
  Error remove(StringRef name);

private:
  Expected<Toolchain> obtainOne(StringRef name, const Roles &needs);
  Expected<Toolchain> obtainLatest(Family family, const Roles &needs);
  /// Unlike `installed`, this holds a release once for each folder that has it, the fullest first.
  const std::vector<Toolchain> &everyRoot();
  std::optional<Toolchain> findInstalled(const Release &release, const Roles &needs);

  Store store;
  Strings downloads;
  std::map<Role, Path> supplied;
  std::recursive_mutex mutex;
  std::optional<std::vector<Toolchain>> found;
};

/// True for one release or a pair, and false for a folder.
bool isReleaseName(StringRef name);

} // namespace gpurepro
