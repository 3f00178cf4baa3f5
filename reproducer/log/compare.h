// What changed between a build that passed and one that failed.
#pragma once

#include "reproducer/log/scan.h"

namespace gpurepro {

struct Difference {
  Strings removed; ///< Only in the good log.
  Strings added;   ///< Only in the bad log.

  bool empty() const { return removed.empty() && added.empty(); }
  static void fields(auto &self, auto field) {
    field("removed", self.removed);
    field("added", self.added);
  }
};

struct Comparison {
  /// Of the families that both logs name. `removed` is where a bisection starts from.
  Difference toolchains;
  /// Of the failing commands against the good log's for the same sources; else of all commands.
  Difference flags;
  Difference archs;
  /// False when a log shows no command, so that an empty `flags` says nothing.
  bool comparedFlags = false;

  static void fields(auto &self, auto field) {
    field("toolchains", self.toolchains);
    field("flags", self.flags);
    field("archs", self.archs);
    field("compared_flags", self.comparedFlags);
  }
};

/// Flags are compared only between scans with `Commands::List`.
Comparison compareScans(const ScanResult &bad, const ScanResult &good);

} // namespace gpurepro
