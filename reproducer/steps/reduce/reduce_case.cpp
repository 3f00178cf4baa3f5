#include "reproducer/steps/reduce/reduce_case.h"

#include "backends/support/interrupt.h"
#include "backends/support/progress.h"
#include "backends/toolchain/fingerprint.h"
#include "reproducer/case/storage.h"
#include "reproducer/replay/series.h"
#include "reproducer/steps/bisect/bisect.h"
#include "reproducer/steps/isolate/isolate.h"
#include "reproducer/steps/reduce/reduce.h"
#include "reproducer/steps/reduce/source/reduce_source.h"
#include "reproducer/symptoms/symptom.h"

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
    for (const ListedToolchain &candidate :
         TRY(seriesFor(session, needsOf(*subject.job), {})).candidates)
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

    const Sample *known = sampleOn(subject, name);
    Sample run = known && (!known->onReduced || (boundary && name == boundary->good)) &&
                         !isBisectionOutdated(session, subject)
                     ? *known
                     : TRY(sample(session, *subject.job, *toolchain, subject.signature,
                                  {limitsFor(session, subject), Rigor::Glance}));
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

ReduceRequest requestFor(const Session &session, const Case &subject, const Toolchain &bad) {
  const Sample &seen = *subject.reproduction;
  return {.job = *subject.job,
          .signature = subject.signature,
          .bad = bad,
          .failureRate = seen.failureRate(),
          .limits = limitsFor(session, subject),
          .failure = Outcome{seen.status, "", seen.stage, seen.output},
          .testScript = session.settings.testScript};
}

std::string reductionInputs(const Case &subject, const Toolchain &bad) {
  const Boundary *boundary = nearestBoundary(subject);
  return digest(subject.jobDigest + fingerprint(bad, rolesUsedBy(*subject.job)) +
                (boundary ? boundary->good : ""));
}

/// Reduces `next.job`, and puts the result in `slot`. While `slot` holds a finished reduction, the
/// steps go to the case's draft instead.
Error reduceInto(Session &session, Case &subject, std::optional<Reduction> &slot, Reduction next,
                 ReduceRequest request, SaveCase save) {
  bool keepsFinished = slot && slot->finished, isInput = &slot == &subject.reduction;
  next.finished = false;
  next.passesOn = request.good && request.goodArchs.empty() ? request.good->name : "";
  request.job = next.job;
  // The later steps get the rest of the budget.
  request.seconds = 0.75 * session.secondsLeft();
  if (isInput)
    request.saveDraft = [&](const Job &job) {
      subject.draft = job;
      return save(subject);
    };
  request.save = [&](const Job &job) -> Error {
    if (keepsFinished)
      return isInput ? request.saveDraft(job) : Error::success();
    slot = next;
    slot->job = job;
    subject.draft.reset();
    return save(subject);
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
  return save(subject);
}

/// True when an earlier result still fails and passes where it must. Moves the request's hints to
/// that result's files.
Expected<bool> canResume(Session &session, const Case &subject, const Job &job,
                         ReduceRequest &request) {
  Sampling sampling = {request.limits, Rigor::Search, /*isFlaky=*/request.failureRate < 1};
  Sample onBad;
  bool passes = true;
  TRY(forEachIndex(request.good ? 2 : 1, session.settings.jobs, [&](size_t side) -> Error {
    if (side == 0)
      onBad = TRY(sample(session, job, request.bad, subject.signature, sampling));
    else
      passes = TRY(replay(session, request.forGood(job), *request.good, {.limits = request.limits}))
                   .passed();
    return Error::success();
  }));
  if (!isBad(onBad.verdict) || !passes)
    return false;
  request.signature = completeSignature(request.signature, onBad.signature());
  return true;
}

bool hasCurrentStage(const Case &subject) {
  return subject.isolated && (subject.isolated->inputs.empty() ||
                              subject.isolated->inputs == digestOf(subject.smallestJob()));
}

Error reduceStage(Session &session, Case &subject, ReduceRequest request, SaveCase save) {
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
  request.failure.reset();
  request.signature.file.clear();
  request.signature.line = 0;
  return reduceInto(session, subject, subject.isolated, *subject.isolated, request, save);
}

} // namespace

bool reproducesHere(Session &session, const Case &subject) {
  if (!subject.reproduction)
    return false;
  const std::string &name = subject.reproduction->toolchain;
  Roles needs = needsOf(*subject.job);
  if (session.settings.toolchains.empty())
    return ToolchainId(name).isRelease() && session.toolchains.isInstalled(name, needs);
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

Error reduceCoarsely(Session &session, Case &subject) {
  const Sample &seen = *subject.reproduction;
  subject.draft.reset();
  if ((seen.seconds <= slowSeconds && subject.signature.stage != Stage::Driver) ||
      !reducer::isSourceJob(*subject.job) || symptomOf(subject.signature).isLimit() ||
      seen.verdict == Verdict::Flaky || session.settings.testScript)
    return Error::success();
  ReduceRequest request =
      requestFor(session, subject, TRY(toolchainOf(session, subject, seen.toolchain)));
  request.isCoarse = true;
  // A search on the original takes about this long, so a slower reduction gains nothing.
  request.seconds = std::min(10 + 5 * seen.seconds, session.secondsLeft() / 4);
  if (Job job = TRY(reduce(session, request)).job; job != *subject.job)
    subject.draft = job;
  return Error::success();
}

Error reduceCase(Session &session, Case &subject, Start start, SaveCase save) {
  Toolchain bad = TRY(toolchainOf(session, subject, subject.reproduction->toolchain));
  std::optional<GoodSide> good = TRY(findGoodRelease(session, subject));
  // Without its good release, a finished repro could only become a worse one.
  if (!good && start == Start::FromLastResult && subject.reduction && subject.reduction->finished &&
      !subject.reduction->passesOn.empty() && !session.settings.testScript &&
      isBad(TRY(sample(session, subject.reduction->job, bad, subject.signature,
                       samplingFor(session, subject, Rigor::Search)))
                .verdict))
    return Error::success();
  if (!good)
    good = TRY(findGoodArchitecture(session, subject, bad));
  ReduceRequest request = requestFor(session, subject, bad);
  if (good) {
    std::tie(request.good, request.goodArchs) = std::tie(good->toolchain, good->archs);
    request.limits = symptomOf(subject.signature).tightened(request.limits, good->run);
  }

  // Go on from the smallest earlier result that still fails and passes where it must.
  Reduction next = {.job = *subject.job, .tokensBefore = countTokens(*subject.job)};
  std::vector<Reduction> earlier;
  if (subject.reduction && start == Start::FromLastResult)
    earlier.push_back(*subject.reduction);
  if (subject.draft)
    earlier.push_back({.job = *subject.draft, .tokensBefore = next.tokensBefore});
  std::ranges::stable_sort(earlier, {}, [](const Reduction &one) { return countTokens(one.job); });
  for (const Reduction &one : earlier)
    if (TRY(canResume(session, subject, one.job, request))) {
      next = one;
      break;
    }
  if (start == Start::FromDraft && next.job == *subject.job)
    return Error::success();
  next.inputs = reductionInputs(subject, bad);
  TRY(reduceInto(session, subject, subject.reduction, next, request, save));
  return reduceStage(session, subject, request, save);
}

} // namespace gpurepro
