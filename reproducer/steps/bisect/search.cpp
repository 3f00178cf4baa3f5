#include "reproducer/steps/bisect/search.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

/// Finding a plain regression among ten releases takes at most this many downloads. The search
/// looks for rarer histories only within the same number.
constexpr size_t downloadAllowance = 6;

bool isConclusive(const Probe &probe) {
  return probe.verdict && (probe.verdict == Verdict::Pass || isBad(*probe.verdict));
}

/// The middle one of the untried releases in [begin, end).
std::optional<size_t> middleUntried(const History &history, size_t begin, size_t end) {
  std::vector<size_t> untried, installed;
  for (size_t index = begin; index < end; ++index) {
    if (history[index].verdict)
      continue;
    untried.push_back(index);
    if (!history[index].needsDownload)
      installed.push_back(index);
  }
  const std::vector<size_t> &choices = installed.empty() ? untried : installed;
  if (choices.empty())
    return std::nullopt;
  return choices[choices.size() / 2];
}

/// The first release from `start` on that can be had, if it is untried.
std::optional<size_t> firstObtainable(const History &history, size_t start, int step) {
  // Stepping below 0 wraps round, which ends the loop too.
  for (size_t index = start; index < history.size(); index += step)
    if (!history[index].lost)
      return history[index].verdict ? std::nullopt : std::optional(index);
  return std::nullopt;
}

std::optional<size_t> nextUntried(const History &history, size_t anchor) {
  // 1. The newest release tells whether the bug is fixed.
  if (std::optional<size_t> newest = firstObtainable(history, history.size() - 1, -1))
    return newest;
  // 2. People report a regression soon after they upgrade, so the previous release often passes.
  if (std::optional<size_t> before = firstObtainable(history, anchor - 1, -1))
    return before;
  // 3. Halve each gap between a pass and a failure.
  std::vector<Edge> edges = edgesOf(history);
  for (Edge edge : edges)
    if (std::optional<size_t> middle = middleUntried(history, edge.older, edge.newer))
      return middle;
  // 4. While no older release passes, look further back.
  size_t oldest = llvm::find_if(history, isConclusive) - history.begin();
  if (edges.empty() || edges.front().older >= anchor)
    if (std::optional<size_t> middle = middleUntried(history, 0, oldest))
      return middle;
  // 5. The next release may have a fix that a later one lost again.
  std::optional<size_t> after = firstObtainable(history, anchor + 1, 1);
  size_t downloads = llvm::count_if(history, [](const Probe &probe) {
    return probe.needsDownload && probe.verdict && !probe.lost;
  });
  if (after && (edges.empty() || !history[*after].needsDownload || downloads < downloadAllowance))
    return after;
  return std::nullopt;
}

std::optional<NextProbe> nextProbe(const History &history, size_t anchor) {
  if (std::optional<size_t> index = nextUntried(history, anchor))
    return NextProbe{*index};
  for (Edge edge : edgesOf(history))
    for (size_t index = edge.older; index <= edge.newer; ++index)
      if (!history[index].confirmed && (isConclusive(history[index]) || history[index].onReduced))
        return NextProbe{index, /*confirming=*/true};
  return std::nullopt;
}

} // namespace

std::vector<Edge> edgesOf(const History &history) {
  std::vector<Edge> edges;
  std::optional<size_t> previous;
  for (size_t index = 0; index < history.size(); ++index) {
    if (!isConclusive(history[index]))
      continue;
    if (previous && isBad(*history[*previous].verdict) != isBad(*history[index].verdict))
      edges.push_back({*previous, index});
    previous = index;
  }
  return edges;
}

std::vector<NextProbe> nextProbes(History history, size_t anchor, size_t most) {
  std::vector<NextProbe> probes;
  while (probes.size() < most) {
    std::optional<NextProbe> next = nextProbe(history, anchor);
    // The earlier probes may make this one needless. That is worth an idle core, but no download.
    if (!next || (!probes.empty() && (next->confirming != probes[0].confirming ||
                                      (!next->confirming && history[next->index].needsDownload))))
      break;
    probes.push_back(*next);
    if (next->confirming)
      history[next->index].confirmed = true;
    else
      history[next->index].verdict = Verdict::Unavailable; // It cannot tell yet.
  }
  return probes;
}

} // namespace gpurepro
