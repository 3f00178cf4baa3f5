// Which release to try next. Histories are not monotonic: they hold regressions, fixes and windows,
// releases that fail otherwise, and releases that cannot be had. So the search keeps a verdict for
// each release and calls a boundary only what lies between a confirmed pass and a confirmed
// failure, with everything between the two tried and found unable to tell.
#pragma once

#include "reproducer/replay/verdict.h"

namespace gpurepro {

struct Probe {
  /// Nothing until it is tried.
  std::optional<Verdict> verdict;
  bool confirmed = false;
  bool needsDownload = false;
  /// The release could not be installed. Its verdict is `Unavailable`.
  bool lost = false;
  /// Its verdict is the reduced input's. Inside a boundary, such a verdict is confirmed too.
  bool onReduced = false;
};

/// Oldest first.
using History = std::vector<Probe>;

struct NextProbe {
  size_t index;
  bool confirming = false;
};

/// Searches outward from `anchor`, a release known to fail. Gives up to `most` probes to run side
/// by side, and none when the search is over.
std::vector<NextProbe> nextProbes(History history, size_t anchor, size_t most);

struct Edge {
  size_t older, newer;
};

/// Where a pass and a failure follow each other, past any releases that cannot tell.
std::vector<Edge> edgesOf(const History &history);

} // namespace gpurepro
