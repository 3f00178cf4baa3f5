// Releases fetched from conda-forge through the user's conda client, kept under the cache.
#pragma once

#include "backends/support/parallel.h"
#include "backends/support/text.h"
#include "backends/toolchain/source.h"

namespace gpurepro {

class CondaSource : public ToolchainSource {
public:
  explicit CondaSource(Network network) : network(network) {}

  std::vector<Toolchain> installed() override;
  /// The channel is asked once a day.
  Expected<std::vector<Release>> offered(Family family, const Roles &needs) override;
  /// Safe against other processes doing the same, and against being killed halfway.
  Error fetch(const Release &release, const Roles &needs) override;

  /// Where the release has no package of the library, the nearest release's is taken.
  Error fetchHeaders(const Release &release, const ToolkitLibrary &library,
                     const Path &into) override;

  static Path folder();
  /// Where the client keeps its downloads, unless the user has chosen a place.
  static Path packageFolder();
  /// The roots of the releases whose installation finished.
  static std::vector<Path> roots();
  static Error remove(const Path &root);
  /// Removes downloaded packages and unfinished installations.
  static Error discardDownloads();

private:
  Expected<Path> client() const;
  /// Creates a conda prefix. False when conda-forge cannot satisfy the packages.
  Expected<bool> create(const Path &prefix, const Strings &arguments, const std::string &what);

  Network network;
  Synchronized<std::map<std::string, Problem>> searchFailures;
};

/// micromamba, mamba or conda.
std::optional<Path> findCondaClient();

} // namespace gpurepro
