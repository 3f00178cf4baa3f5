#include "reproducer/bisect/bisect.h"

#include "backends/support/parallel.h"
#include "backends/support/progress.h"
#include "backends/toolchain/fingerprint.h"
#include "reproducer/bisect/search.h"
#include "reproducer/case/storage.h"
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

/// A digest of a verdict and of all that it depends on, but for the system's headers.
std::string inputsOf(const Session &session, const Case &subject, const Toolchain &toolchain,
                     Verdict verdict) {
  const Settings &settings = session.settings;
  return digest(subject.jobDigest + fingerprint(toolchain, rolesUsedBy(*subject.job)) +
                printJson(json::Array{toJson(settings.timeout), toJson(settings.memoryMebibytes),
                                      toJson(settings.device), toJson(verdict)}));
}

enum class Standing {
  Current,
  Outdated,
  /// Its release is not installed, so the entry stays as a record of that release.
  Recorded,
  /// Its folder was not named this time, so nothing can tell whether it was rebuilt.
  Unknown,
};

Standing standingOf(Session &session, const Case &subject, const Sample &entry) {
  std::optional<Toolchain> toolchain = installedToolchainOf(session, subject, entry.toolchain);
  if (!toolchain)
    return isReleaseName(entry.toolchain) ? Standing::Recorded : Standing::Unknown;
  const Bisection &stored = *subject.bisection;
  return entry.inputs == inputsOf(session, subject, *toolchain, entry.verdict) &&
                 stored.headersDigest == digestHeaders(stored.headers)
             ? Standing::Current
             : Standing::Outdated;
}

std::vector<std::pair<Family, llvm::VersionTuple>> ageOf(StringRef name) {
  std::vector<std::pair<Family, llvm::VersionTuple>> age;
  for (const std::string &one : splitList(name, '+'))
    if (std::optional<Release> release = Release::parse(one))
      age.emplace_back(release->family, release->version);
  return age;
}

class Bisector {
public:
  Bisector(Session &session, Case &subject, Scope scope)
      : session(session), subject(subject), scope(scope), needs(needsOf(*subject.job)) {}

  Expected<Bisection> run() {
    TRY(layOut());
    TRY(probeCheapOnes());
    TRY(search());
    // A crash that is flaky anywhere may be rarer still on a release that seemed to pass.
    if (hasRun && llvm::any_of(samples, [](auto &one) { return one.verdict == Verdict::Flaky; })) {
      passingRuns = runsOnceFlaky;
      for (size_t index = 0; index < history.size(); ++index)
        if (history[index].verdict == Verdict::Pass && series.candidates[index].installed)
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
    if (scope == Scope::Search)
      series = TRY(seriesOf(session, subject));
    else
      series.gaps = subject.bisection->gaps;
    std::map<std::string, Sample> kept = keepStoredVerdicts();
    anchor = placeAnchor();
    for (const Candidate &candidate : series.candidates) {
      Probe &entry = history.emplace_back(Probe{.needsDownload = !candidate.installed});
      Sample &run = samples.emplace_back();
      if (auto stored = kept.find(candidate.name); stored != kept.end()) {
        run = stored->second;
        entry = {run.verdict, /*confirmed=*/!candidate.installed || isBoundaryEnd(candidate.name)};
      }
    }
    if (!history[anchor].verdict || !isBad(*history[anchor].verdict)) {
      samples[anchor] = reproduction;
      samples[anchor].inputs =
          inputsOf(session, subject, TRY(toolchainOf(session, subject, reproduction.toolchain)),
                   reproduction.verdict);
      history[anchor] = {.verdict = reproduction.verdict,
                         .needsDownload = session.toolchains.fetched(reproduction.toolchain)};
    }
    return Error::success();
  }

  bool isBoundaryEnd(StringRef name) const {
    return llvm::any_of(subject.bisection->boundaries, [&](auto &boundary) {
      return name == boundary.good || name == boundary.bad;
    });
  }

  /// The stored verdicts that need no new run. The series gains the stored toolchains that it
  /// lacks, where they have a place in its order.
  std::map<std::string, Sample> keepStoredVerdicts() {
    std::map<std::string, Sample> kept;
    if (!subject.bisection)
      return kept;
    std::vector<Candidate> &all = series.candidates;
    bool isOrdered = llvm::all_of(all, [](auto &one) { return isReleaseName(one.name); });
    for (const Sample &entry : subject.bisection->timeline) {
      Standing standing = standingOf(session, subject, entry);
      if (!session.settings.useCache && standing == Standing::Current)
        standing = Standing::Outdated;
      bool holds = standing == Standing::Current || standing == Standing::Recorded;
      if (holds)
        kept[entry.toolchain] = entry;
      else if (standing == Standing::Outdated)
        outdated.push_back(entry.toolchain);
      Candidate candidate = {entry.toolchain, standing != Standing::Recorded};
      bool mayRun = session.settings.toolchains.empty() && standing == Standing::Outdated;
      if ((!holds && !mayRun) ||
          llvm::is_contained(llvm::map_range(all, std::mem_fn(&Candidate::name)), entry.toolchain))
        continue;
      if (scope == Scope::Refresh)
        all.push_back(candidate);
      else if (isOrdered && isReleaseName(entry.toolchain))
        all.insert(
            llvm::find_if(all, [&](auto &one) { return ageOf(one.name) > ageOf(entry.toolchain); }),
            candidate);
    }
    return kept;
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
      if (!history[index].verdict &&
          (session.settings.all || (cheap && candidate.installed) || isKnownGood(candidate.name) ||
           llvm::is_contained(outdated, candidate.name)))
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
    hasRun = true;
    // A compile that finishes under the longer limit was only slow, so its earlier verdict goes.
    if (next.confirming && (subject.signature.kind != FailureKind::Hang || isBad(fresh.verdict))) {
      Verdict verdict = combine(kept.verdict, fresh.verdict);
      unsigned runs = kept.runs + fresh.runs, failures = kept.failures + fresh.failures;
      if (kept.failures > 0 && fresh.failures == 0)
        fresh = kept;
      std::tie(fresh.verdict, fresh.runs, fresh.failures) = std::tie(verdict, runs, failures);
    }
    kept = fresh;
    kept.inputs = inputsOf(session, subject, *toolchain, kept.verdict);
    entry.verdict = kept.verdict;
    entry.confirmed = next.confirming;
    return Error::success();
  }

  Bisection result() const {
    Bisection found = {.gaps = series.gaps};
    for (size_t index = 0; index < history.size(); ++index) {
      if (history[index].lost)
        addOnce(found.gaps, samples[index].output);
      if (history[index].verdict && !history[index].lost)
        found.timeline.push_back(samples[index]);
      else
        found.notTried.push_back(series.candidates[index].name);
    }
    std::set<std::string> headers;
    for (const Sample &entry : found.timeline)
      headers.insert(entry.headers.begin(), entry.headers.end());
    if (subject.bisection) {
      headers.insert(subject.bisection->headers.begin(), subject.bisection->headers.end());
      if (scope == Scope::Refresh)
        llvm::append_range(found.notTried, subject.bisection->notTried);
    }
    found.headers = {headers.begin(), headers.end()};
    found.headersDigest = digestHeaders(found.headers);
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
  Scope scope;
  Roles needs;
  Series series;
  History history;
  std::vector<Sample> samples;
  /// The stored toolchains that have changed since their verdicts.
  Strings outdated;
  std::atomic<bool> hasRun = false;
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

bool isBisectionOutdated(Session &session, const Case &subject) {
  return llvm::any_of(subject.bisection->timeline, [&](const Sample &entry) {
    return !entry.inputs.empty() && standingOf(session, subject, entry) == Standing::Outdated;
  });
}

Error bisect(Session &session, Case &subject, Scope scope) {
  Bisection found = TRY(Bisector(session, subject, scope).run());
  auto isKept = [&](const Sample &earlier) {
    return llvm::any_of(found.timeline, [&](const Sample &now) {
      return now.toolchain == earlier.toolchain && now.verdict == earlier.verdict;
    });
  };
  if (subject.bisection && !llvm::all_of(subject.bisection->timeline, isKept))
    TRY(keepEarlierVersion(subject.folder));
  subject.bisection = std::move(found);
  return Error::success();
}

} // namespace gpurepro
