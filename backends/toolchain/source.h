// Where toolchains come from.
#pragma once

#include "backends/toolchain/libraries.h"

namespace gpurepro {

enum class Network { Online, Offline };

/// Thread-safe. `needs` are the roles that a job uses; a source may fetch only those.
class ToolchainSource {
public:
  virtual ~ToolchainSource() = default;

  /// The toolchains that are on this machine now.
  virtual std::vector<Toolchain> installed() = 0;
  /// The releases that it can fetch, oldest first. `Unavailable` says why it cannot be asked.
  virtual Expected<std::vector<Release>> offered(Family, const Roles &) {
    return std::vector<Release>();
  }
  /// Makes an offered release one of the installed ones.
  virtual Error fetch(const Release &release, const Roles &) {
    return unavailable(release.name() + " cannot be fetched");
  }
  /// Puts a library's headers for that release, and then its marker, into `folder`.
  virtual Error fetchHeaders(const Release &, const ToolkitLibrary &, const Path & /*folder*/) {
    return unavailable("no source has them");
  }
};

using ToolchainSources = std::vector<std::shared_ptr<ToolchainSource>>;

} // namespace gpurepro
