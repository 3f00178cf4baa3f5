#include "reproducer/steps/bisect/bisect.h"

#include "backends/drivers/options.h"
#include "backends/support/interrupt.h"
#include "backends/support/parallel.h"
#include "backends/support/progress.h"
#include "backends/toolchain/fingerprint.h"
#include "backends/toolchain/sources/installed.h"
#include "reproducer/case/storage.h"
#include "reproducer/replay/series.h"
#include "reproducer/steps/bisect/search.h"
#include "reproducer/steps/isolate/isolate.h"
#include "reproducer/symptoms/symptom.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

/// Every installed release is tried when that takes no longer than this.
constexpr double cheapSeconds = 15;
Expected<Series> seriesOf(Session &session, const Case &subject, Family varied) {
  const std::string &own = subject.reproduction->toolchain;
  Series series = TRY(seriesFor(session, needsOf(*subject.job), {varied, {own}}));
  // A plain CUDA release is the pair of that release and the default GCC.
  for (ListedToolchain &candidate : series.candidates)
    if (varied == Family::Gcc && !gccAmong({own}) && gccAmong({candidate.name}) == defaultGcc())
      candidate = {own, true};
  return series;
}

/// The families to vary, the one whose program fails first.
std::vector<Family> axesOf(const Case &subject) {
  Roles needs = needsOf(*subject.job);
  if (usesFamily(needs, Family::Gcc))
    return {Family::Cuda, Family::Gcc};
  if (!usesFamily(needs, Family::Cuda) || !usesFamily(needs, Family::Llvm))
    return {usesFamily(needs, Family::Cuda) ? Family::Cuda : Family::Llvm};
  if (familyOfStage(subject.signature.stage) == Family::Cuda)
    return {Family::Cuda, Family::Llvm};
  return {Family::Llvm, Family::Cuda};
}

/// Each GCC is a large download, so the host compiler is varied only when something points at it.
bool isWorthVarying(Family family, const Case &subject, const Bisection &first) {
  if (family != Family::Gcc)
    return !hasBuiltInRole(*subject.job);
  StringRef file = subject.signature.file;
  return gccAmong({subject.reproduction->toolchain}) ||
         (first.boundaries.empty() &&
          !findOption(subject.job->commands[0], FlagKind::HostCompiler) &&
          (file.contains("/c++/") || file.contains("/lib/gcc/") ||
           file.contains("-linux-gnu/bits/")));
}

/// A digest of a verdict and of all that it depends on, but for the system's headers.
std::string inputsOf(const Session &session, const Case &subject, const Toolchain &toolchain,
                     Verdict verdict) {
  const Settings &settings = session.settings;
  return digest(subject.jobDigest + fingerprint(toolchain, rolesUsedBy(*subject.job)) +
                printJson(json::Array{toJson(settings.timeout), toJson(settings.memoryMebibytes),
                                      toJson(settings.device), toJson(verdict)}));
}

enum class Validity {
  Current,
  Outdated,
  /// The release is not installed, so the stored verdict stays as a record.
  Recorded,
  /// The toolchain is a folder that the user did not name this time, so it cannot be checked.
  Unknown,
};

Validity validityOf(Session &session, const Case &subject, const Sample &entry) {
  std::optional<Toolchain> toolchain = installedToolchainOf(session, subject, entry.toolchain);
  if (!toolchain)
    return ToolchainId(entry.toolchain).isRelease() ? Validity::Recorded : Validity::Unknown;
  const Bisection &stored = *subject.bisection;
  return entry.inputs == inputsOf(session, subject, *toolchain, entry.verdict) &&
                 stored.headersDigest == digestHeaders(stored.headers)
             ? Validity::Current
             : Validity::Outdated;
}

std::vector<Release> ageOf(const ToolchainId &id) { return id.releases(); }

class Bisector {
public:
  Bisector(Session &session, const Case &subject, Family varied, Scope scope,
           OnLikelyBoundary onLikely)
      : session(session), subject(subject), varied(varied), symptom(symptomOf(subject.signature)),
        scope(scope), onLikely(std::move(onLikely)), needs(needsOf(*subject.job)),
        atOnce(symptom.isLimit() ? 1 : session.settings.jobs) {}

  Error run() {
    reduced = TRY(quickerJob(session, subject));
    TRY(layOut());
    TRY(probeCheapOnes());
    TRY(search());
    // A crash that is flaky on one release may be so on those that seemed to pass or always to
    // fail.
    if (hasRun && llvm::any_of(samples, [](auto &one) { return one.verdict == Verdict::Flaky; })) {
      passingRuns = runsToTrustAPassOnceFlaky;
      for (size_t index = 0; index < history.size(); ++index)
        if ((history[index].verdict == Verdict::Pass ||
             history[index].verdict == Verdict::Reproduced) &&
            series.candidates[index].installed)
          TRY(probe({index, /*confirming=*/true}));
      TRY(search());
    }
    TRY(confirmCheapOnes());
    return search();
  }

  enum class Progress { Unconfirmed, Stopped, Done };
  Bisection result(Progress progress) const;

private:
  Error search() {
    for (;;) {
      std::vector<NextProbe> next = nextProbes(history, anchor, atOnce);
      if (reduced && !next.empty() && next[0].confirming && onLikely)
        std::exchange(onLikely, nullptr)(result(Progress::Unconfirmed));
      // "No release passes" is a claim about the original, too.
      if (reduced && (reducedDiffers || (next.empty() && edgesOf(history).empty())))
        TRY(abandonReduced());
      else if (next.empty())
        return Error::success();
      else
        TRY(forEachIndex(next.size(), atOnce, [&](size_t at) { return probe(next[at]); }));
    }
  }

  Error abandonReduced() {
    reduced.reset();
    for (auto [entry, run] : llvm::zip(history, samples))
      if (run.onReduced)
        std::tie(entry, run) = std::pair(Probe(), Sample());
    return probeCheapOnes();
  }

  /// Repeats the reduced input's verdicts on the original, where that takes little time.
  Error confirmCheapOnes() {
    for (bool bad : {true, false}) {
      std::vector<size_t> chosen;
      double slowest = 0;
      for (const auto &[index, run] : llvm::enumerate(samples))
        if (isBad(run.verdict) == bad && run.onReduced)
          chosen.push_back(index);
        else if (isBad(run.verdict) == bad)
          slowest = std::max(slowest, run.seconds);
      if (slowest <= slowSeconds)
        TRY(forEachIndex(chosen.size(), atOnce,
                         [&](size_t at) { return probe({chosen[at], /*confirming=*/true}); }));
    }
    return Error::success();
  }

  Error layOut() {
    const Sample &reproduction = *subject.reproduction;
    if (scope == Scope::Search)
      series = TRY(seriesOf(session, subject, varied));
    else
      series.gaps = subject.bisection->gaps;
    std::map<std::string, Sample> kept = keepStoredVerdicts();
    anchor = placeAnchor();
    for (const ListedToolchain &candidate : series.candidates) {
      Probe &entry = history.emplace_back(Probe{.needsDownload = !candidate.installed});
      Sample &run = samples.emplace_back();
      if (auto stored = kept.find(candidate.name); stored != kept.end()) {
        run = stored->second;
        entry = {run.verdict, /*confirmed=*/!run.onReduced &&
                                  (!candidate.installed || isBoundaryEnd(candidate.name))};
        entry.onReduced = run.onReduced;
      }
    }
    if (!history[anchor].verdict || !isBad(*history[anchor].verdict) || samples[anchor].onReduced) {
      samples[anchor] = reproduction;
      samples[anchor].inputs =
          inputsOf(session, subject, TRY(toolchainOf(session, subject, reproduction.toolchain)),
                   reproduction.verdict);
      history[anchor] = {.verdict = reproduction.verdict,
                         .confirmed = needsNoSecondRun(reproduction),
                         .needsDownload = session.toolchains.fetched(reproduction.toolchain)};
    }
    return Error::success();
  }

  /// True for a slow run of the original that a confirming run would only repeat.
  bool needsNoSecondRun(const Sample &run) const {
    return !run.onReduced && !run.cached && !symptom.isLimit() && run.seconds > slowSeconds &&
           repeatSeconds(subject.signature, samplingFor(session, subject, Rigor::Confirm)) <
               slowSeconds;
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
    std::vector<ListedToolchain> &all = series.candidates;
    bool isOrdered = llvm::all_of(all, [](auto &one) { return ToolchainId(one.name).isRelease(); });
    for (const Sample &entry : subject.bisection->timeline) {
      Validity validity = validityOf(session, subject, entry);
      if (validity == Validity::Current &&
          (!session.settings.useCache || (entry.onReduced && !reduced)))
        validity = Validity::Outdated;
      bool holds = validity == Validity::Current || validity == Validity::Recorded;
      if (holds)
        kept[entry.toolchain] = entry;
      else if (validity == Validity::Outdated)
        outdated.push_back(entry.toolchain);
      ListedToolchain candidate = {entry.toolchain, validity != Validity::Recorded};
      bool mayRun = session.settings.toolchains.empty() && validity == Validity::Outdated;
      if ((!holds && !mayRun) ||
          llvm::is_contained(llvm::map_range(all, std::mem_fn(&ListedToolchain::name)),
                             entry.toolchain))
        continue;
      if (scope == Scope::Refresh)
        all.push_back(candidate);
      else if (isOrdered && ToolchainId(entry.toolchain).isRelease())
        all.insert(
            llvm::find_if(all, [&](auto &one) { return ageOf(one.name) > ageOf(entry.toolchain); }),
            candidate);
    }
    return kept;
  }

  /// The reproducing toolchain may be outside the series: an earlier patch release, or ROCm's own
  /// LLVM among upstream's. It goes after those that it is newer than.
  size_t placeAnchor() {
    std::vector<ListedToolchain> &all = series.candidates;
    const std::string &name = subject.reproduction->toolchain;
    auto found =
        llvm::find_if(all, [&](const ListedToolchain &other) { return other.name == name; });
    if (found != all.end())
      return found - all.begin();
    std::optional<Toolchain> own = llvm::expectedToStdOptional(toolchainOf(session, subject, name));
    found = llvm::find_if(all, [&](const ListedToolchain &other) {
      std::vector<Release> age = ageOf(other.name);
      return own && !age.empty() && own->release(age.back().family) < age.back();
    });
    size_t index = found - all.begin();
    all.insert(found, {name, true});
    return index;
  }

  Error probeCheapOnes() {
    size_t installed = llvm::count_if(series.candidates, [](auto &one) { return one.installed; });
    bool cheap = reduced ||
                 subject.reproduction->seconds * installed / session.settings.jobs <= cheapSeconds;
    std::vector<size_t> chosen;
    for (const auto &[index, candidate] : llvm::enumerate(series.candidates))
      if (!history[index].verdict &&
          (session.settings.all || (cheap && candidate.installed) || isKnownGood(candidate.name) ||
           llvm::is_contained(outdated, candidate.name)))
        chosen.push_back(index);
    return forEachIndex(chosen.size(), atOnce, [&](size_t at) { return probe({chosen[at]}); });
  }

  /// A passing build's log says where to start; the run still decides.
  bool isKnownGood(StringRef name) const {
    std::optional<Release> release = Release::parse(name);
    return release && llvm::any_of(subject.knownGood, [&](StringRef good) {
             std::optional<Release> named = Release::parse(good);
             return named && named->covers(*release);
           });
  }

  Sampling samplingOf(NextProbe next) const {
    bool isThorough = next.confirming || (session.settings.all && !reduced);
    Sampling sampling = samplingFor(session, subject, isThorough ? Rigor::Confirm : Rigor::Search);
    sampling.isFlaky |= passingRuns > runsToTrustAPass;
    sampling.passingRuns = passingRuns;
    sampling.failingRuns = sampling.isFlaky ? 2 * runsToTrustACrash : 1;
    sampling.freshness = next.confirming ? Freshness::Fresh : Freshness::Cached;
    if (next.confirming && symptom.isLimit())
      for (const Sample &other : samples)
        if (other.verdict == Verdict::Pass)
          sampling.limits = symptom.widened(sampling.limits, other);
    return sampling;
  }

  Expected<Sample> runOn(const Toolchain &toolchain, NextProbe next, const Sampling &sampling) {
    auto run = [&](const Job &job) {
      return sample(session, job, toolchain, subject.signature, sampling);
    };
    if (reduced && !next.confirming) {
      Sample result = TRY(run(*reduced));
      result.onReduced = true;
      return result;
    }
    // To confirm a failure, the original need not be compiled past the failing stage.
    if (const Sample &kept = samples[next.index]; kept.onReduced && isBad(kept.verdict))
      if (std::optional<Job> shorter = stoppingAfter(*subject.job, subject.signature.stage))
        if (Sample result = TRY(run(*shorter)); isBad(result.verdict))
          return result;
    return run(*subject.job);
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
    Sampling sampling = samplingOf(next);
    if (next.confirming && entry.verdict == Verdict::Pass && !kept.onReduced &&
        kept.runs >= passingRuns)
      sampling.rigor = Rigor::Glance;
    Sample fresh = TRY(runOn(*toolchain, next, sampling));
    hasRun = true;
    if (kept.onReduced &&
        (isBad(kept.verdict) ? !isBad(fresh.verdict) : kept.verdict != fresh.verdict))
      reducedDiffers = true;
    // A compile that finishes under a wider limit was only slow, so its earlier verdict goes.
    if (next.confirming && !kept.onReduced && (!symptom.isLimit() || isBad(fresh.verdict))) {
      Verdict verdict = combine(kept.verdict, fresh.verdict);
      unsigned runs = kept.runs + fresh.runs, failures = kept.failures + fresh.failures;
      if (kept.failures > 0 && fresh.failures == 0)
        fresh = kept;
      std::tie(fresh.verdict, fresh.runs, fresh.failures) = std::tie(verdict, runs, failures);
    }
    kept = fresh;
    kept.inputs = inputsOf(session, subject, *toolchain, kept.verdict);
    entry.verdict = kept.verdict;
    entry.onReduced = kept.onReduced;
    entry.confirmed = next.confirming || needsNoSecondRun(kept);
    return Error::success();
  }

  Session &session;
  const Case &subject;
  Family varied;
  const Symptom &symptom;
  Scope scope;
  OnLikelyBoundary onLikely;
  Roles needs;
  /// Searching runs use this job when it is set. Confirming runs always use the original.
  std::optional<Job> reduced;
  size_t atOnce;
  std::atomic<bool> reducedDiffers = subject.bisection && subject.bisection->reducedDiffers;
  Series series;
  History history;
  std::vector<Sample> samples;
  /// The stored toolchains that have changed since their verdicts.
  Strings outdated;
  std::atomic<bool> hasRun = false;
  size_t anchor = 0;
  unsigned passingRuns = runsToTrustAPass;
};

Bisection Bisector::result(Progress progress) const {
  Bisection found = {.gaps = series.gaps,
                     .stoppedEarly = progress != Progress::Done,
                     .reducedDiffers = reducedDiffers,
                     .varied = varied};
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
  if (found.timeline.empty())
    found.timeline = {*subject.reproduction};
  found.headers = {headers.begin(), headers.end()};
  found.headersDigest = digestHeaders(found.headers);
  std::vector<Edge> edges = edgesOf(history);
  // The boundaries next to the reproducing release come first: its regression, then its fix.
  size_t below = llvm::count_if(edges, [&](Edge edge) { return edge.newer <= anchor; });
  std::reverse(edges.begin(), edges.begin() + below);
  if (below > 1 && below < edges.size())
    std::rotate(edges.begin() + 1, edges.begin() + below, edges.begin() + below + 1);
  for (Edge edge : edges) {
    if (progress == Progress::Stopped &&
        !(history[edge.older].confirmed && history[edge.newer].confirmed))
      continue;
    Boundary boundary = {samples[edge.older].toolchain, samples[edge.newer].toolchain};
    if (isBad(*history[edge.older].verdict))
      boundary = {boundary.bad, boundary.good, Change::Fix};
    for (size_t index = edge.older + 1; index < edge.newer; ++index)
      boundary.between.push_back(series.candidates[index].name);
    found.boundaries.push_back(boundary);
  }
  return found;
}

Strings borrowedHeaders(Session &session, const Case &subject, const Bisection &found) {
  Strings sentences;
  for (const ToolkitLibrary *library : librariesIncludedBy(subject.job->files))
    for (const Sample &entry : found.timeline)
      if (std::optional<Toolchain> toolchain =
              installedToolchainOf(session, subject, entry.toolchain))
        if (std::string from =
                readFileIfAny(libraryMarker(libraryFolderOf(*toolchain), *library)).value_or("");
            !from.empty())
          sentences.push_back(entry.toolchain + " has no package of " + library->name +
                              ", so it ran with the headers of " + from + ".");
  return sentences;
}

/// Searches along one axis. `subject.bisection` holds the stored search of that axis, if any.
Error bisectAxis(Session &session, Case &subject, Family varied, Scope scope,
                 OnLikelyBoundary onLikely) {
  Bisector bisector(session, subject, varied, scope, std::move(onLikely));
  // After an interrupt, a toolchain that was being inspected may seem to be missing.
  Error error = bisector.run();
  if (!error)
    error = checkInterrupt();
  if (error) {
    if (!subject.bisection || subject.bisection->stoppedEarly)
      subject.bisection = bisector.result(Bisector::Progress::Stopped);
    return error;
  }
  Bisection found = bisector.result(Bisector::Progress::Done);
  auto isKept = [&](const Sample &earlier) {
    return llvm::any_of(found.timeline, [&](const Sample &now) {
      return earlier.onReduced ||
             (now.toolchain == earlier.toolchain && now.verdict == earlier.verdict);
    });
  };
  if (subject.bisection && !llvm::all_of(subject.bisection->timeline, isKept))
    TRY(keepEarlierVersion(subject.folder));
  found.borrowed = borrowedHeaders(session, subject, found);
  subject.bisection = std::move(found);
  return Error::success();
}

} // namespace

bool isBisectionOutdated(Session &session, const Case &subject) {
  return llvm::any_of(subject.bisection->axes(), [&](const Bisection *axis) {
    return llvm::any_of(axis->timeline, [&](const Sample &entry) {
      return !entry.inputs.empty() && validityOf(session, subject, entry) == Validity::Outdated;
    });
  });
}

Error bisect(Session &session, Case &subject, Scope scope, const OnLikelyBoundary &onLikely) {
  std::vector<Family> families = axesOf(subject);
  std::map<Family, std::optional<Bisection>> results;
  if (subject.bisection)
    for (const Bisection *stored : subject.bisection->axes())
      results[stored->varied.value_or(families[0])].emplace(*stored).otherAxis.clear();
  auto searchAlong = [&](Family family, Scope extent, const OnLikelyBoundary &callback) {
    Case view = subject;
    view.bisection = results[family];
    Error error =
        bisectAxis(session, view, family, view.bisection ? extent : Scope::Search, callback);
    results[family] = view.bisection;
    return error;
  };
  Error error = searchAlong(families[0], scope, onLikely);
  // The user's own list of toolchains is one series, whatever varies in it.
  if (!error && families.size() > 1 && session.settings.toolchains.empty() &&
      (results[families[1]] ||
       (scope == Scope::Search && isWorthVarying(families[1], subject, *results[families[0]]))))
    error = searchAlong(families[1], scope, {});
  std::vector<Bisection> found;
  for (Family family : families)
    if (results[family])
      found.push_back(*results[family]);
  std::ranges::stable_partition(found,
                                [](const Bisection &one) { return !one.boundaries.empty(); });
  subject.bisection = found[0];
  subject.bisection->otherAxis.assign(found.begin() + 1, found.end());
  return error;
}

} // namespace gpurepro
