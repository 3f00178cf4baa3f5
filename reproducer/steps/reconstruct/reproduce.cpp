#include "reproducer/steps/reconstruct/reproduce.h"

#include "backends/support/interrupt.h"
#include "backends/support/progress.h"
#include "backends/toolchain/sources/installed.h"
#include "reproducer/case/storage.h"
#include "reproducer/diagnostics/wording.h"
#include "reproducer/replay/series.h"
#include "reproducer/steps/isolate/isolate.h"
#include "reproducer/symptoms/symptom.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

enum class Reach {
  Installed,      ///< One run each, but for the log's own release.
  InstalledAgain, ///< For a crash, which may be flaky.
  Downloads,
};

std::vector<Release> releasesIn(const Strings &names) {
  std::vector<Release> releases;
  for (const std::string &name : names)
    llvm::append_range(releases, ToolchainId(name).releases());
  return releases;
}

/// How far the toolchain is from the log's releases. The nearest is the likeliest to fail alike.
int distanceFrom(const Strings &logged, const Toolchain &toolchain) {
  int distance = 0;
  for (const Release &release : releasesIn(logged))
    if (std::optional<Release> own = toolchain.release(release.family))
      distance += releaseDistance(own->version, release.version);
  return distance;
}

/// True when each of the toolchain's releases is one that the log names. A log often names a ROCm
/// only by its clang.
bool isNamedIn(const Strings &logged, const Toolchain &toolchain) {
  std::vector<Release> named = releasesIn(logged);
  bool namesRocm = llvm::any_of(named, [](auto &one) { return one.family == Family::Rocm; });
  return llvm::all_of(toolchain.releases, [&](Release release) {
    if (release.family == Family::Gcc)
      return true;
    if (release.family == Family::Rocm && !namesRocm)
      release = {Family::Llvm, llvm::VersionTuple(toolchain.llvmMajor)};
    return llvm::any_of(named, [&](const Release &wanted) { return wanted.covers(release); });
  });
}

/// Newest, oldest, then ever closer together, so that few downloads cover the history.
Strings spreadOut(const Strings &names) {
  Strings order;
  if (!names.empty())
    addOnce(order, names.back());
  for (size_t stride = llvm::bit_ceil(names.size()); stride > 0; stride /= 2)
    for (size_t index = 0; index < names.size(); index += stride)
      addOnce(order, names[index]);
  return order;
}

class Reproducer {
public:
  Reproducer(Session &session, Case &subject, Strings preferred, OnSlowReplay onSlow)
      : session(session), subject(subject), preferred(std::move(preferred)),
        onSlow(std::move(onSlow)) {}

  Expected<bool> run(const std::vector<Draft> &drafts) {
    for (Reach reach : {Reach::Installed, Reach::InstalledAgain, Reach::Downloads}) {
      if (reach == Reach::InstalledAgain && !symptomOf(subject.signature).mayBeFlaky())
        continue;
      // Other releases are worth their download only while the log's own is unknown or missing.
      if (reach == Reach::Downloads && (ranLoggedRelease || lacksHeader))
        break;
      attempts.clear();
      for (const Draft &draft : drafts) {
        Roles needs = needsOf(draft.job);
        for (const std::string &name : TRY(toolchainsFor(needs, reach))) {
          if (lacksHeader && gccAmong({name}))
            continue;
          if (firstAttempt && session.secondsLeft() <= 0) {
            gaps.emplace_back("the budget ran out; raise --budget to try more toolchains");
            return false;
          }
          std::string why;
          std::optional<Toolchain> toolchain = TRY(obtainIfAvailable(session, name, needs, why));
          if (!toolchain)
            addOnce(gaps, why);
          else if (TRY(attempt(draft, *toolchain, reach)))
            return true;
        }
      }
    }
    return false;
  }

  std::string account() const {
    Strings parts;
    if (firstAttempt) {
      std::string what =
          firstAttempt->verdict == Verdict::Pass
              ? "compiles on " + firstAttempt->toolchain
              : "gives on " + firstAttempt->toolchain + ": " + firstAttempt->complaint();
      parts.push_back(
          "no input gave the log's diagnostic on " +
          (tried.size() == 1 ? tried[0] : "any of " + counted(tried.size(), "toolchain")) +
          (firstOrigin == Origin::Synthesized
               ? ""
               : " (the " + spell(firstOrigin) + " one " + what + ")"));
    }
    if (lacksHeader)
      parts.push_back(closedFolder.empty()
                          ? "add the folder that holds the header with --source-dir DIR"
                          : "the header is outside the source and build folders; to allow it, add "
                            "--source-dir " +
                                shellQuote(closedFolder.string()));
    llvm::append_range(parts, gaps);
    return llvm::join(parts, "; ");
  }

private:
  Expected<Strings> toolchainsFor(const Roles &needs, Reach reach) {
    Series series = TRY(seriesFor(session, needs, {Family::Cuda, preferred}));
    for (const std::string &gap : series.gaps)
      addOnce(gaps, gap);
    Strings names, downloads;
    if (reach == Reach::Installed && session.settings.toolchains.empty())
      for (const std::string &logged : preferred)
        if (std::string name = ToolchainId(logged).isRelease()
                                   ? completeName(session, logged, needs, preferred)
                                   : "";
            !name.empty())
          addOnce(names, name);
    // The log's release is tried first, then the nearest ones. Among equals, the user's
    // installation comes before a fetched one, and a plain ROCm before a pair.
    std::vector<std::pair<std::pair<int, size_t>, std::string>> ranked;
    for (const ListedToolchain &candidate : llvm::reverse(series.candidates)) {
      if (!candidate.installed)
        continue;
      Toolchain toolchain = TRY(session.toolchains.obtain(candidate.name, needs));
      bool logged =
          isNamedIn(preferred, toolchain) || llvm::is_contained(preferred, toolchain.name);
      ranked.push_back(
          {{logged ? -1 : distanceFrom(preferred, toolchain),
            logged ? 0 : toolchain.roots.size() + isInside(toolchain.roots.back(), cacheFolder())},
           candidate.name});
    }
    std::ranges::stable_sort(ranked, {}, [](const auto &entry) { return entry.first; });
    for (const auto &[rank, name] : ranked)
      addOnce(names, name);
    for (const ListedToolchain &candidate : series.candidates)
      if (!candidate.installed)
        downloads.push_back(candidate.name);
    return withLoggedGcc(reach == Reach::Downloads ? spreadOut(downloads) : names, needs);
  }

  /// Adds each toolchain again, paired with the log's GCC. The log's own pair is tried first.
  Strings withLoggedGcc(Strings names, const Roles &needs) const {
    std::optional<Release> gcc = gccAmong({subject.failure.hostCompiler});
    if (!gcc || gcc == defaultGcc() || !usesFamily(needs, Family::Gcc))
      return names;
    for (const auto &[index, name] : llvm::enumerate(Strings(names)))
      if (!ToolchainId(name).isPair())
        names.insert(index == 0 ? names.begin() : names.end(), name + "+" + gcc->name());
    return names;
  }

  Expected<bool> attempt(const Draft &draft, const Toolchain &toolchain, Reach reach) {

    if (!attempts.emplace(&draft, toolchain.name).second)
      return false;
    progress::status("replaying the " + spell(draft.origin) + " input on " + toolchain.name);
    Job job = draft.job;
    bool logged = isNamedIn(preferred, toolchain);
    // A crash that the log's own release does not show at once is probably flaky.
    bool repeats = reach != (logged ? Reach::InstalledAgain : Reach::Installed);
    Sampling sampling = {limitsFor(session, subject), repeats ? Rigor::Search : Rigor::Glance,
                         /*isFlaky=*/logged};
    if (draft.refine)
      job = draft.refine(TRY(replay(session, job, toolchain)).output).value_or(job);
    // The log's diagnostic names the source by its path in the build.
    Signature hinted = subject.signature;
    if (baseName(hinted.file) == baseName(job.source))
      hinted.file = job.source;
    std::jthread watcher([&](const std::stop_token &stop) {
      if (onSlow && !firstAttempt && sleepFor(slowSeconds, stop))
        onSlow({.signature = hinted,
                .job = job,
                .reproduction = Sample{.toolchain = toolchain.name, .seconds = 2 * slowSeconds}});
    });
    Sample result = TRY(sample(session, job, toolchain, subject.signature, sampling));
    watcher = {};
    if (isBad(result.verdict)) {
      accept(draft, job, toolchain, TRY(measureRate(job, toolchain, result)));
      if (!subject.signature.stage)
        subject.signature.stage =
            TRY(locateStage(session, job, toolchain, subject.signature, sampling.limits));
      return true;
    }
    addOnce(tried, toolchain.name);
    ranLoggedRelease |= logged && result.verdict != Verdict::Unavailable;
    std::string header = missingHeader(result.output);
    lacksHeader |= draft.origin == Origin::Exact && !header.empty();
    for (const Path &folder : draft.closedFolders)
      if (!header.empty() && closedFolder.empty() && isFile(folder / header))
        closedFolder = folder;
    if (!firstAttempt)
      std::tie(firstAttempt, firstOrigin) = std::tie(result, draft.origin);
    return false;
  }

  /// A crash that showed at once may still be flaky.
  Expected<Sample> measureRate(const Job &job, const Toolchain &toolchain, const Sample &seen) {
    Sampling sampling = {.limits = limitsFor(session, subject),
                         .failingRuns = 2 * runsToTrustACrash};
    if (seen.runs > 1 || 2 * seen.seconds >= repeatSeconds(subject.signature, sampling))
      return seen;
    Sample repeated = TRY(sample(session, job, toolchain, subject.signature, sampling));
    return isBad(repeated.verdict) ? repeated : seen;
  }

  void accept(const Draft &draft, const Job &job, const Toolchain &toolchain,
              const Sample &result) {
    const Signature &logged = subject.failure.signature;
    Signature seen = result.signature();
    subject.origin = draft.origin;
    subject.job = job;
    subject.reproduction = result;
    subject.missing.clear();
    subject.assumptions = draft.assumptions;
    using Kind = Assumption::Kind;
    auto assume = [&](Assumption one) { addOnce(subject.assumptions, std::move(one)); };
    if (std::optional<Release> gcc = toolchain.release(Family::Gcc);
        gcc && gcc == gccAmong({subject.failure.hostCompiler})) {
      std::erase_if(subject.assumptions,
                    [](const Assumption &one) { return one.is(Kind::OtherHostCompiler); });
      assume({Kind::StandInToolchain, gcc->name(), "host compiler"});
    }
    for (const std::string &assumption : result.assumptions)
      assume(assumption);
    if (draft.origin == Origin::Synthesized)
      assume("The input is made from the diagnostic alone. It shows the same diagnostic, which "
             "need not be the same bug as in your build.");
    if (logged.bare && logged.pass.empty() && logged.frames.empty())
      assume("The log shows no more than that the compiler " +
             std::string(logged.kind == FailureKind::Crash ? "crashed" : "was stopped") +
             ", so the match rests on that alone.");
    if (!isNamedIn(subject.failure.toolchains, toolchain))
      assume(subject.failure.toolchains.empty()
                 ? Assumption(Kind::InferredToolchain, result.toolchain)
                 : Assumption(Kind::StandInToolchain, result.toolchain,
                              llvm::join(subject.failure.toolchains, ", ")));
    if (!logged.bare && splitCommand(seen.message) != splitCommand(logged.message))
      assume({Kind::OtherMessage, seen.message});
    subject.signature = completeSignature(subject.signature, seen);
  }

  Session &session;
  Case &subject;
  Strings preferred;
  OnSlowReplay onSlow;
  std::set<std::pair<const Draft *, std::string>> attempts;
  Strings tried, gaps;
  std::optional<Sample> firstAttempt;
  Origin firstOrigin = Origin::Exact;
  bool ranLoggedRelease = false;
  bool lacksHeader = false;
  /// The folder that holds the missing header, if it may not be read.
  Path closedFolder;
};

Error searchFor(Session &session, Case &subject, Drafts drafts, Strings preferred) {
  subject.reproduction.reset();
  Reproducer search(session, subject, std::move(preferred), drafts.onSlowReplay);
  bool reproduced = TRY(search.run(drafts.list));
  // A toolchain that was interrupted while it was being asked its version seems to be missing.
  TRY(checkInterrupt());
  if (reproduced)
    return Error::success();
  if (std::string account = search.account(); !account.empty())
    drafts.missing.insert(drafts.list[0].origin == Origin::Synthesized ? drafts.missing.end()
                                                                       : drafts.missing.begin(),
                          account);
  subject.missing = llvm::join(drafts.missing, "; ");
  // An input that was only a guess, and a wrong one, is not worth keeping.
  if (!drafts.list.empty() && (drafts.list[0].origin != Origin::Synthesized || subject.job)) {
    subject.origin = drafts.list[0].origin;
    subject.job = drafts.list[0].job;
    subject.assumptions = drafts.list[0].assumptions;
  }
  return Error::success();
}

} // namespace

Error reproduce(Session &session, Case &subject, Drafts drafts) {
  for (Draft &draft : drafts.list) {
    if (!session.settings.archs.empty() && !hasBuiltInRole(draft.job))
      draft.job = replaceArchitectures(draft.job, session.settings.archs);
    sanitizeJob(draft.job, session.isolation, draft.assumptions);
  }
  return searchFor(session, subject, std::move(drafts), subject.failure.toolchains);
}

Expected<Case> reproduceAgain(Session &session, Case subject) {
  if (!subject.job)
    return subject;
  Strings preferred = subject.failure.toolchains;
  if (subject.reproduction)
    preferred.insert(preferred.begin(), subject.reproduction->toolchain);
  Draft own = {*subject.origin, *subject.job, subject.assumptions};
  std::erase_if(own.assumptions, std::mem_fn(&Assumption::isAboutToolchain));
  TRY(searchFor(session, subject, {{own}}, preferred));
  return subject;
}

} // namespace gpurepro
