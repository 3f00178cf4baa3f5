#include "reproducer/bisect/bisect.h"

#include "backends/support/parallel.h"
#include "backends/support/progress.h"
#include "reproducer/bisect/search.h"
#include "reproducer/replay/series.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

/// Every installed release is tried when that takes no longer than this.
constexpr double cheapSeconds = 15;
/// Enough to see a rate of 4% 99 times in 100.
constexpr unsigned runsOnceFlaky = 120;

Expected<Series> seriesOf(Session &session, const Case &subject) {
  std::optional<Stage> stage = subject.signature.stage;
  bool inCudaTool = stage == Stage::Ptxas || stage == Stage::Fatbinary || stage == Stage::Nvlink;
  return seriesFor(session, needsOf(*subject.job),
                   {inCudaTool ? Family::Cuda : Family::Llvm, {subject.reproduction->toolchain}});
}

/// Beside a release that takes all memory, the kernel may kill a good one.
size_t probesAtOnce(const Session &session, const Case &subject) {
  return subject.signature.kind == FailureKind::OutOfMemory ? 1 : session.settings.jobs;
}

/// The outcome cache answers at once, unless a compiler or a limit has changed.
Expected<bool> stillHolds(Session &session, const Case &subject, const Sample &entry) {
  if (entry.verdict == Verdict::Flaky || entry.toolchain == subject.reproduction->toolchain)
    return true;
  std::string why;
  std::optional<Toolchain> toolchain =
      TRY(obtainIfAvailable(session, entry.toolchain, needsOf(*subject.job), why));
  return toolchain && TRY(sample(session, *subject.job, *toolchain, subject.signature,
                                 {limitsFor(session, subject)}))
                              .verdict == entry.verdict;
}

class Bisector {
public:
  Bisector(Session &session, Case &subject)
      : session(session), subject(subject), needs(needsOf(*subject.job)) {}

  Expected<Bisection> run() {
    TRY(layOut());
    TRY(probeCheapOnes());
    TRY(search());
    // A crash that is flaky anywhere may be rarer still on a release that seemed to pass.
    if (llvm::any_of(samples, [](const Sample &one) { return one.verdict == Verdict::Flaky; })) {
      passingRuns = runsOnceFlaky;
      for (size_t index = 0; index < history.size(); ++index)
        if (history[index].verdict == Verdict::Pass)
          TRY(probe({index, /*confirming=*/true}));
      TRY(search());
    }
    return result();
  }

private:
  Error search() {
    // A hang is judged by the clock, and by the other releases' times.
    size_t most = subject.signature.kind == FailureKind::Hang ? 1 : probesAtOnce(session, subject);
    for (;;) {
      std::vector<NextProbe> next = nextProbes(history, anchor, most);
      if (next.empty())
        return Error::success();
      TRY(forEachIndex(next.size(), most, [&](size_t at) { return probe(next[at]); }));
    }
  }

  Error layOut() {
    const Sample &reproduction = *subject.reproduction;
    series = TRY(seriesOf(session, subject));
    anchor = placeAnchor();
    for (const Candidate &candidate : series.candidates)
      history.push_back({.needsDownload = !candidate.installed});
    samples.resize(history.size());
    samples[anchor] = reproduction;
    history[anchor] = {.verdict = reproduction.verdict,
                       .needsDownload = session.toolchains.fetched(reproduction.toolchain)};
    return Error::success();
  }

  /// The reproducing toolchain may be outside the series: an earlier patch release, or ROCm's own
  /// LLVM among upstream's. It goes after those that it is newer than.
  size_t placeAnchor() {
    std::vector<Candidate> &all = series.candidates;
    const std::string &name = subject.reproduction->toolchain;
    auto found = llvm::find_if(all, [&](const Candidate &other) { return other.name == name; });
    if (found != all.end())
      return found - all.begin();
    std::optional<Toolchain> own = llvm::expectedToStdOptional(toolchainOf(session, subject, name));
    found = llvm::find_if(all, [&](const Candidate &other) {
      std::optional<Release> release = Release::parse(splitList(other.name, '+').back());
      return own && release &&
             release->version > (release->family == Family::Llvm
                                     ? llvm::VersionTuple(own->llvmMajor)
                                     : own->version(release->family));
    });
    size_t index = found - all.begin();
    all.insert(found, {name, true});
    return index;
  }

  Error probeCheapOnes() {
    size_t installed = llvm::count_if(series.candidates, [](auto &one) { return one.installed; });
    bool cheap = subject.reproduction->seconds * installed / session.settings.jobs <= cheapSeconds;
    std::vector<size_t> chosen;
    for (const auto &[index, candidate] : llvm::enumerate(series.candidates))
      if (index != anchor &&
          (session.settings.all || (cheap && candidate.installed) || isKnownGood(candidate.name)))
        chosen.push_back(index);
    return forEachIndex(chosen.size(), probesAtOnce(session, subject),
                        [&](size_t at) { return probe({chosen[at]}); });
  }

  /// A passing build's log says where to start; the run still decides.
  bool isKnownGood(StringRef name) const {
    std::optional<Release> release = Release::parse(name);
    return release && llvm::any_of(subject.knownGood, [&](StringRef good) {
             std::optional<Release> named = Release::parse(good);
             return named && named->covers(*release);
           });
  }

  Sampling samplingFor(NextProbe next) const {
    Sampling sampling = confirmingRuns(session, subject);
    sampling.passingRuns = passingRuns;
    if (!next.confirming) {
      sampling.freshness = Freshness::Cached;
      sampling.repeatSeconds = session.settings.all ? sampling.repeatSeconds : 2;
    } else if (subject.signature.kind == FailureKind::Hang) {
      // Slower than a limit that the good release only just meets is not yet a hang.
      constexpr double slowdown = 10;
      for (const Sample &other : samples)
        if (other.verdict == Verdict::Pass)
          sampling.limits.seconds = std::max(sampling.limits.seconds, slowdown * other.seconds);
    }
    return sampling;
  }

  Error probe(NextProbe next) {
    const std::string &name = series.candidates[next.index].name;
    Probe &entry = history[next.index];
    Sample &kept = samples[next.index];
    progress::status((next.confirming ? "confirming " : "trying ") + name);
    std::optional<Toolchain> toolchain = TRY(obtainIfAvailable(session, name, needs, kept.output));
    if (!toolchain) {
      entry = {.verdict = Verdict::Unavailable, .lost = true};
      return Error::success();
    }
    Sampling sampling = samplingFor(next);
    if (next.confirming && entry.verdict == Verdict::Pass && kept.runs >= passingRuns)
      sampling.repeatSeconds = 0;
    Sample fresh = TRY(sample(session, *subject.job, *toolchain, subject.signature, sampling));
    // A hang that ends under a longer limit was none; otherwise every run counts.
    if (next.confirming && (subject.signature.kind != FailureKind::Hang || isBad(fresh.verdict))) {
      Verdict verdict = combine(kept.verdict, fresh.verdict);
      unsigned runs = kept.runs + fresh.runs, failures = kept.failures + fresh.failures;
      if (kept.failures > 0 && fresh.failures == 0)
        fresh = kept;
      std::tie(fresh.verdict, fresh.runs, fresh.failures) = std::tie(verdict, runs, failures);
    }
    kept = fresh;
    entry.verdict = kept.verdict;
    entry.confirmed = next.confirming;
    return Error::success();
  }

  Bisection result() const {
    Bisection found = {.gaps = series.gaps};
    for (size_t index = 0; index < history.size(); ++index) {
      if (history[index].lost)
        found.gaps.push_back(samples[index].output);
      if (history[index].verdict && !history[index].lost)
        found.timeline.push_back(samples[index]);
      else
        found.notTried.push_back(series.candidates[index].name);
    }
    std::vector<Edge> edges = edgesOf(history);
    // The edges that close the anchor's own run of failures come first, the regression foremost.
    size_t below = llvm::count_if(edges, [&](Edge edge) { return edge.newer <= anchor; });
    std::reverse(edges.begin(), edges.begin() + below);
    if (below > 1 && below < edges.size())
      std::rotate(edges.begin() + 1, edges.begin() + below, edges.begin() + below + 1);
    for (Edge edge : edges) {
      Boundary boundary = {samples[edge.older].toolchain, samples[edge.newer].toolchain};
      if (isBad(*history[edge.older].verdict))
        boundary = {boundary.bad, boundary.good, Change::Fix};
      for (size_t index = edge.older + 1; index < edge.newer; ++index)
        boundary.between.push_back(series.candidates[index].name);
      found.boundaries.push_back(boundary);
    }
    return found;
  }

  Session &session;
  Case &subject;
  Roles needs;
  Series series;
  History history;
  std::vector<Sample> samples;
  size_t anchor = 0;
  unsigned passingRuns = runsToTrustAPass;
};

} // namespace

Sampling confirmingRuns(const Session &session, const Case &subject) {
  // A crash with a message of its own is a check that fired, which corrupt memory seldom decides.
  return {.limits = limitsFor(session, subject),
          .freshness = Freshness::Fresh,
          .repeatSeconds = subject.signature.bare ? 30.0 : 8.0};
}

Expected<bool> isBisectionCurrent(Session &session, const Case &subject) {
  std::optional<Series> series = llvm::expectedToStdOptional(seriesOf(session, subject));
  const Strings &notTried = subject.bisection->notTried;
  if (!series || !session.settings.useCache || (session.settings.all && !notTried.empty()))
    return false;
  std::set<std::string> wanted = {subject.reproduction->toolchain},
                        had(notTried.begin(), notTried.end());
  for (const Candidate &candidate : series->candidates)
    wanted.insert(candidate.name);
  for (const Sample &entry : subject.bisection->timeline)
    had.insert(entry.toolchain);
  if (had != wanted || !llvm::all_of(had, isReleaseName))
    return false;
  for (const Sample &entry : subject.bisection->timeline)
    if (!TRY(stillHolds(session, subject, entry)))
      return false;
  return true;
}

Error bisect(Session &session, Case &subject) {
  subject.bisection = TRY(Bisector(session, subject).run());
  subject.explanation.reset();
  subject.report.reset();
  return Error::success();
}

} // namespace gpurepro
