#include "reproducer/pipeline/reduce_case.h"

#include "backends/support/interrupt.h"
#include "backends/support/progress.h"
#include "reproducer/case/storage.h"
#include "reproducer/reduce/reduce.h"
#include "reproducer/replay/isolate.h"
#include "reproducer/replay/series.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

struct GoodSide {
  Toolchain toolchain;
  Sample run;
};

/// The good end of the nearest boundary, or else the first of the user's toolchains that passes.
Expected<std::optional<GoodSide>> findGoodSide(Session &session, const Case &subject) {
  Roles needs = needsOf(*subject.job);
  Strings names;
  if (const Boundary *boundary = nearestBoundary(subject);
      boundary && session.settings.toolchains.empty())
    names = {boundary->good};
  if (!session.settings.toolchains.empty())
    for (const Candidate &candidate : TRY(seriesFor(session, needs, {})).candidates)
      names.push_back(candidate.name);
  if (const Boundary *boundary = nearestBoundary(subject);
      boundary && llvm::is_contained(names, boundary->good))
    if (const Sample *run = sampleOn(subject, boundary->good))
      return GoodSide{TRY(toolchainOf(session, subject, boundary->good)), *run};
  for (const std::string &name : names) {
    if (name == subject.reproduction->toolchain)
      continue;
    Toolchain toolchain = TRY(toolchainOf(session, subject, name));
    Sample run = TRY(
        sample(session, *subject.job, toolchain, subject.signature, {limitsFor(session, subject)}));
    if (run.verdict == Verdict::Pass)
      return GoodSide{toolchain, run};
  }
  return std::nullopt;
}

/// What takes many times what the good release takes is the failure still, and is found sooner.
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

/// Reduces `slot`, keeping it and the stored case up to date.
Error reduceInto(Session &session, Case &subject, Reduction &slot, ReduceRequest request) {
  slot.finished = false;
  slot.passesOn = request.good ? request.good->name : "";
  request.job = slot.job;
  request.save = [&](const Job &job) {
    slot.job = job;
    subject.draft.reset();
    return saveCase(subject);
  };
  if (&slot == &*subject.reduction)
    request.saveDraft = [&](const Job &job) {
      subject.draft = job;
      return saveCase(subject);
    };
  Reduced reduced = TRY(reduce(session, request));
  TRY(checkInterrupt());
  subject.draft.reset();
  slot.job = reduced.job;
  slot.finished = reduced.finished;
  slot.tests += reduced.tests;
  return saveCase(subject);
}

/// An earlier result is a start only if it still stands, with its hints where they are now.
Expected<bool> canResume(Session &session, const Case &subject, const Job &job,
                         ReduceRequest &request) {
  Sampling sampling = {request.limits, Freshness::Cached, 5};
  Sample onBad = TRY(sample(session, job, request.bad, subject.signature, sampling));
  if (!isBad(onBad.verdict) ||
      (request.good &&
       !TRY(replay(session, job, *request.good, {.limits = request.limits})).passed()))
    return false;
  request.signature = completeSignature(request.signature, onBad.signature());
  return true;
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

bool isReduced(const Case &subject) {
  const Boundary *boundary = nearestBoundary(subject);
  return subject.reduction && subject.reduction->finished &&
         (!boundary || boundary->good == subject.reduction->passesOn) &&
         (!subject.isolated || subject.isolated->finished);
}

Error isolateCase(Session &session, Case &subject) {
  if (subject.isolated)
    return Error::success();
  progress::status("isolating the failing stage");
  Toolchain bad = TRY(toolchainOf(session, subject, subject.reproduction->toolchain));
  if (std::optional<Job> job = TRY(isolateStage(session, subject.smallestJob(), bad,
                                                subject.signature, limitsFor(session, subject))))
    subject.isolated = {.job = *job, .tokensBefore = countTokens(*job)};
  return Error::success();
}

Error reduceCase(Session &session, Case &subject) {
  const Sample &reproduction = *subject.reproduction;
  std::optional<GoodSide> good = TRY(findGoodSide(session, subject));
  ReduceRequest request = {.signature = subject.signature,
                           .bad = TRY(toolchainOf(session, subject, reproduction.toolchain)),
                           .failureRate = std::max(1.0, 1.0 * reproduction.failures) /
                                          std::max(1U, reproduction.runs),
                           .limits = adaptedLimits(session, subject, good)};
  if (good)
    request.good = good->toolchain;
  std::optional<Job> draft = std::exchange(subject.draft, std::nullopt);
  if (subject.reduction && draft && TRY(canResume(session, subject, *draft, request)))
    subject.reduction->job = *draft;
  else if (!subject.reduction || !TRY(canResume(session, subject, subject.reduction->job, request)))
    subject.reduction = {.job = *subject.job, .tokensBefore = countTokens(*subject.job)};
  subject.isolated.reset();
  subject.explanation.reset();
  subject.report.reset();
  TRY(reduceInto(session, subject, *subject.reduction, request));
  // A user's own test knows one input, and a hang's stage input would cost another time-out.
  if (session.settings.testScript || subject.signature.kind == FailureKind::Hang)
    return Error::success();
  TRY(isolateCase(session, subject));
  if (!subject.isolated)
    return Error::success();
  if (subject.isolated->job.commands.empty()) {
    subject.isolated->finished = true;
    return Error::success();
  }
  // The bad release's IR or PTX may be too new for the good one.
  if (request.good && !TRY(replay(session, subject.isolated->job, *request.good)).passed())
    request.good.reset();
  request.signature.file.clear();
  request.signature.line = 0;
  return reduceInto(session, subject, *subject.isolated, request);
}

} // namespace gpurepro
