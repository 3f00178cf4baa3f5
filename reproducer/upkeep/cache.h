// What `$XDG_CACHE_HOME/gpurepro` holds, and making it smaller.
#pragma once

#include "backends/support/files.h"

#include <chrono>

namespace gpurepro {

/// Bytes on disk. A file that a toolchain shares with its package counts for the toolchain.
struct CacheUsage {
  uint64_t toolchains = 0;
  uint64_t downloads = 0;
  uint64_t outcomes = 0;
  uint64_t scratch = 0;

  uint64_t total() const { return toolchains + downloads + outcomes + scratch; }
  static void fields(auto &self, auto field) {
    field("toolchains", self.toolchains);
    field("downloads", self.downloads);
    field("outcomes", self.outcomes);
    field("scratch", self.scratch);
  }
};

CacheUsage measureCache();

/// "1.2 GB", "340 kB".
std::string describeBytes(uint64_t bytes);

/// Removes the stored outcomes and digests that are at least `age` old.
void forgetOutcomes(std::chrono::days age);

enum class Fetched { Keep, Remove };

/// Removes outcomes of that age, downloaded packages, and what killed runs left. Toolchains are
/// not taken from under a gpurepro that is running.
Error pruneCache(std::chrono::days age, Fetched toolchains);

} // namespace gpurepro
