// Resolves the configured toolchain names to tonight's toolchains.
#pragma once

#include "reproducer/nightly/config.h"
#include "reproducer/nightly/results.h"
#include "reproducer/replay/session.h"

namespace gpurepro::nightly {

/// A toolchain that the history tracks by name, even when its contents change.
struct TrackedToolchain {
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

/// Checks syntax only. A missing folder is reported at run time (exit 3), not as a config error.
Error checkToolchainEntry(const std::string &entry);

/// Finds or fetches each configured toolchain, without duplicates. `needs` is the union of all
/// rows' programs.
Expected<std::vector<TrackedToolchain>> resolveToolchains(Session &session, const Config &config,
                                                          const Roles &needs,
                                                          std::vector<MissingInput> &missing);

} // namespace gpurepro::nightly
