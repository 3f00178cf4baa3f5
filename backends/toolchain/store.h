// Releases fetched from conda-forge through the user's conda client, kept under the cache.
#pragma once

#include "backends/toolchain/toolchain.h"

namespace gpurepro {

enum class Network { Online, Offline };

class Store {
public:
  explicit Store(Network network) : network(network) {}

  static Path folder();
  /// Where the client keeps its downloads, unless the user has chosen a place.
  static Path packageFolder();
  /// The roots of the releases whose installation finished.
  static std::vector<Path> roots();
  static Error remove(const Path &root);
  /// Removes downloaded packages and unfinished installations. Whole ones need neither.
  static Error discardDownloads();

  /// What the channel offers, oldest first, with full version numbers. Asked once a day.
  Expected<std::vector<Release>> offered(Family family);
  /// Installs the packages of an offered release that fill `needs`, and returns its root. Safe
  /// against other processes doing the same, and against being killed halfway.
  Expected<Path> fetch(const Release &release, const Roles &needs);

private:
  Expected<Path> client() const;

  Network network;
  std::map<Family, Problem> searchFailures;
};

/// micromamba, mamba or conda.
std::optional<Path> findCondaClient();

} // namespace gpurepro
