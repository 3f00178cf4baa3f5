#include "reproducer/pipeline/reduce_case.h"

#include "backends/support/interrupt.h"
#include "backends/support/progress.h"
#include "backends/toolchain/fingerprint.h"
#include "reproducer/case/storage.h"
#include "reproducer/reduce/reduce.h"
#include "reproducer/replay/isolate.h"
#include "reproducer/replay/series.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

/// Where the original input compiles.
struct GoodSide {
  Toolchain toolchain;
  Sample run;
  /// Set where no release passes, and the failing release does for another architecture.
  Strings archs;
};

/// The good end of the nearest boundary, or else the first of the user's toolchains that passes.
Expected<std::optional<GoodSide>> findGoodRelease(Session &session, const Case &subject) {
  Strings names;
  if (!session.settings.toolchains.empty())
    for (const Candidate &candidate : TRY(seriesFor(session, needsOf(*subject.job), {})).candidates)
      names.push_back(candidate.name);
  const Boundary *boundary = nearestBoundary(subject);
  if (boundary && (names.empty() || llvm::is_contained(names, boundary->good)))
    names = {boundary->good};
  else if (boundary)
    names.push_back(boundary->good);
  for (const std::string &name : names) {
    std::optional<Toolchain> toolchain =
        llvm::expectedToStdOptional(toolchainOf(session, subject, name));
    if (!toolchain || name == subject.reproduction->toolchain)
      continue;
    Sample run = TRY(sample(session, *subject.job, *toolchain, subject.signature,
                            {limitsFor(session, subject)}));
    if (run.verdict == Verdict::Pass)
      return GoodSide{*toolchain, run};
  }
  return std::nullopt;
}

/// An error that only some architectures give, such as a missing overload, has its control there.
Expected<std::optional<GoodSide>> findGoodArchitecture(Session &session, const Case &subject,
                                                       const Toolchain &bad) {
  if (subject.signature.kind != FailureKind::Error || hasBuiltInRole(*subject.job))
    return std::nullopt;
  // New architectures have the most features.
  Strings others = otherArchitectures(*subject.job);
  for (const std::string &arch : llvm::reverse(others)) {
    Sample run = TRY(sample(session, replaceArchitectures(*subject.job, {arch}), bad,
                            subject.signature, {limitsFor(session, subject)}));
    if (run.verdict == Verdict::Pass)
      return GoodSide{bad, run, {arch}};
  }
  return std::nullopt;
}

/// Tightens the limits to 10 times the good release's time, or 8 times its memory, so that tests of
/// a hang or a memory blow-up end sooner.
Limits adaptedLimits(const Session &session, const Case &subject,
                     const std::optional<GoodSide> &good) {
  constexpr double slowdown = 10, leastSeconds = 2;
  constexpr uint64_t growth = 8, leastBytes = 512 << 20;
  Limits limits = limitsFor(session, subject);
  if (good && subject.signature.kind == FailureKind::Hang)
    limits.seconds = std::min(limits.seconds, std::max(leastSeconds, slowdown * good->run.seconds));
  if (good && subject.signature.kind == FailureKind::OutOfMemory)
    limits.memoryBytes =
        std::min(limits.memoryBytes, std::max(leastBytes, growth * good->run.peakBytes));
  return limits;
}

std::string reductionInputs(const Case &subject, const Toolchain &bad) {
  const Boundary *boundary = nearestBoundary(subject);
  return digest(subject.jobDigest + fingerprint(bad, rolesUsedBy(*subject.job)) +
                (boundary ? boundary->good : ""));
}

/// Reduces `next.job`, and puts the result in `slot`. While `slot` holds a finished reduction, the
/// steps go to the case's draft instead.
Error reduceInto(Session &session, Case &subject, std::optional<Reduction> &slot, Reduction next,
                 ReduceRequest request) {
  bool keepsFinished = slot && slot->finished, isInput = &slot == &subject.reduction;
  next.finished = false;
  next.passesOn = request.good && request.goodArchs.empty() ? request.good->name : "";
  request.job = next.job;
  if (isInput)
    request.saveDraft = [&](const Job &job) {
      subject.draft = job;
      return saveCase(subject);
    };
  request.save = [&](const Job &job) -> Error {
    if (keepsFinished)
      return isInput ? request.saveDraft(job) : Error::success();
    slot = next;
    slot->job = job;
    subject.draft.reset();
    return saveCase(subject);
  };
  Reduced reduced = TRY(reduce(session, request));
  TRY(checkInterrupt());
  if (keepsFinished && !reduced.finished)
    return Error::success();
  if (keepsFinished && isInput && slot->job != request.job && slot->job != reduced.job)
    TRY(keepEarlierVersion(subject.folder));
  next.job = reduced.job;
  next.finished = reduced.finished;
  next.tests += reduced.tests;
  slot = next;
  subject.draft.reset();
  return saveCase(subject);
}

/// True when an earlier result still fails and passes where it must. Moves the request's hints to
/// that result's files.
Expected<bool> canResume(Session &session, const Case &subject, const Job &job,
                         ReduceRequest &request) {
  Sampling sampling = {request.limits, Freshness::Cached, 5};
  Sample onBad = TRY(sample(session, job, request.bad, subject.signature, sampling));
  if (!isBad(onBad.verdict) ||
      (request.good &&
       !TRY(replay(session, request.forGood(job), *request.good, {.limits = request.limits}))
            .passed()))
    return false;
  request.signature = completeSignature(request.signature, onBad.signature());
  return true;
}

bool hasCurrentStage(const Case &subject) {
  return subject.isolated && (subject.isolated->inputs.empty() ||
                              subject.isolated->inputs == digestOf(subject.smallestJob()));
}

Error reduceStage(Session &session, Case &subject, ReduceRequest request) {
  // A user's own test knows one input, and a hang's stage input would cost another time-out.
  if (request.testScript || subject.signature.kind == FailureKind::Hang)
    return Error::success();
  TRY(isolateCase(session, subject, *subject.reproduction));
  if (!hasCurrentStage(subject) || subject.isolated->finished)
    return Error::success();
  if (subject.isolated->job.commands.empty()) {
    subject.isolated->finished = true;
    return Error::success();
  }
  // The bad release's IR or PTX may be too new for the good one.
  if (!request.goodArchs.empty() ||
      (request.good && !TRY(replay(session, subject.isolated->job, *request.good)).passed())) {
    request.good.reset();
    request.goodArchs.clear();
  }
  request.signature.file.clear();
  request.signature.line = 0;
  return reduceInto(session, subject, subject.isolated, *subject.isolated, request);
}

} // namespace

bool reproducesHere(Session &session, const Case &subject) {
  if (!subject.reproduction)
    return false;
  const std::string &name = subject.reproduction->toolchain;
  Roles needs = needsOf(*subject.job);
  if (session.settings.toolchains.empty())
    return isReleaseName(name) && session.toolchains.isInstalled(name, needs);
  std::optional<Series> selected = llvm::expectedToStdOptional(seriesFor(session, needs, {}));
  return selected &&
         llvm::any_of(selected->candidates, [&](auto &one) { return one.name == name; });
}

bool isReduced(Session &session, const Case &subject) {
  std::optional<Toolchain> bad =
      installedToolchainOf(session, subject, subject.reproduction->toolchain);
  return subject.reduction && subject.reduction->finished && bad &&
         subject.reduction->inputs == reductionInputs(subject, *bad) &&
         (!subject.isolated || subject.isolated->finished) &&
         (hasCurrentStage(subject) || !subject.isolated);
}

Error isolateCase(Session &session, Case &subject, const Sample &reproduction) {
  if (hasCurrentStage(subject))
    return Error::success();
  progress::status("isolating the failing stage");
  Toolchain bad = TRY(toolchainOf(session, subject, reproduction.toolchain));
  const Job &whole = subject.smallestJob();
  std::optional<Job> job =
      TRY(isolateStage(session, whole, bad, subject.signature, limitsFor(session, subject)));
  subject.isolated.reset();
  if (job)
    subject.isolated = {.job = *job, .tokensBefore = countTokens(*job), .inputs = digestOf(whole)};
  return Error::success();
}

Error reduceCase(Session &session, Case &subject, Start start) {
  const Sample &reproduction = *subject.reproduction;
  Toolchain bad = TRY(toolchainOf(session, subject, reproduction.toolchain));
  std::optional<GoodSide> good = TRY(findGoodRelease(session, subject));
  // Without its good release, a finished repro could only become a worse one.
  if (!good && start == Start::FromLastResult && subject.reduction && subject.reduction->finished &&
      !subject.reduction->passesOn.empty() && !session.settings.testScript &&
      isBad(TRY(sample(session, subject.reduction->job, bad, subject.signature,
                       {limitsFor(session, subject), Freshness::Cached, 5}))
                .verdict))
    return Error::success();
  if (!good)
    good = TRY(findGoodArchitecture(session, subject, bad));
  ReduceRequest request = {.signature = subject.signature,
                           .bad = bad,
                           .failureRate = std::max(1.0, 1.0 * reproduction.failures) /
                                          std::max(1U, reproduction.runs),
                           .limits = adaptedLimits(session, subject, good),
                           .testScript = session.settings.testScript};
  if (good)
    std::tie(request.good, request.goodArchs) = std::tie(good->toolchain, good->archs);

  Reduction next = {.job = *subject.job, .tokensBefore = countTokens(*subject.job)};
  if (start == Start::FromLastResult) {
    const std::optional<Reduction> &last = subject.reduction;
    bool prefersDraft = subject.draft && (!last || !last->finished ||
                                          countTokens(*subject.draft) < countTokens(last->job));
    if (!prefersDraft && last && TRY(canResume(session, subject, last->job, request)))
      next = *last;
    else if (subject.draft && TRY(canResume(session, subject, *subject.draft, request)))
      next.job = *subject.draft;
    else if (prefersDraft && last && TRY(canResume(session, subject, last->job, request)))
      next = *last;
  }
  next.inputs = reductionInputs(subject, bad);
  TRY(reduceInto(session, subject, subject.reduction, next, request));
  return reduceStage(session, subject, request);
}

} // namespace gpurepro
