// The configured toolchains, as they are tonight.
#pragma once

#include "reproducer/nightly/config.h"
#include "reproducer/nightly/results.h"
#include "reproducer/replay/session.h"

namespace gpurepro::nightly {

/// A toolchain that the history follows from night to night, whatever it holds on each.
struct Lane {
  /// As configured: `cuda@13.0`, `cuda@latest`, a folder. For a range, each release in it.
  std::string name;
  Toolchain toolchain;
  /// What people see: the full release, or the folder as configured.
  std::string label;
};

/// `cuda@12.6..13.0`, or with an open end, `cuda@12.6..`.
struct ReleaseRange {
  Release first;
  std::optional<Release> last;

  static std::optional<ReleaseRange> parse(StringRef entry);
  bool holds(StringRef name) const;
};

/// Checks the form only: a folder that is missing tonight is a loss, and no mistake.
Error checkToolchainEntry(const std::string &entry);

/// `cuda@13.0.88` or `llvm@19+cuda@13.0.88`, for a folder too.
std::string releaseName(const Toolchain &toolchain);

/// Each toolchain once, fetched if need be. `needs` are the roles that all rows use between them.
Expected<std::vector<Lane>> resolveLanes(Session &session, const Config &config, const Roles &needs,
                                         std::vector<Loss> &losses);

} // namespace gpurepro::nightly
