#include "reproducer/steps/reduce/oracle.h"

#include "backends/support/parallel.h"
#include "reproducer/symptoms/symptom.h"

namespace gpurepro::reducer {
namespace {

/// The candidate and the original ran on one toolchain, so a crash that no longer names its pass is
/// another crash.
bool shows(const Outcome &outcome, const Signature &wanted) {
  return symptomOf(wanted).judge(outcome, wanted) == Verdict::Reproduced &&
         (!wanted.bare || wanted.pass.empty() == diagnose(outcome).root.pass.empty());
}

Diagnosis comparableDiagnosis(const Outcome &outcome) {
  Diagnosis diagnosis = outcome.passed() ? Diagnosis() : diagnose(outcome);
  for (Strings *texts : {&diagnosis.otherErrors, &diagnosis.details})
    for (std::string &text : *texts)
      text = comparableMessage(text);
  return diagnosis;
}

bool isSubset(const Strings &part, const Strings &whole) {
  return llvm::all_of(part, [&](auto &item) { return llvm::is_contained(whole, item); });
}

} // namespace

Expected<Oracle::Answer> Oracle::remembered(const std::string &key, const std::stop_token &stop,
                                            Question ask) {
  {
    std::lock_guard guard(mutex);
    if (auto known = answers.find(key); known != answers.end())
      return known->second;
  }
  Answer answer = TRY(ask());
  std::lock_guard guard(mutex);
  if (!stop.stop_requested())
    answers[key] = answer;
  return answer;
}

// The cache is skipped for confirming runs and for flaky failures.
Freshness Oracle::freshness() const {
  return reduction.request.failureRate < 1 ? Freshness::Fresh
         : runs == Runs::OneStage          ? Freshness::Cached
                                           : reduction.request.freshness;
}

// A candidate may send the compiler into a loop, and waiting out the user's limit for each such
// one would use up the budget.
Limits Oracle::limitsFor(const Job &job) {
  Limits limits = reduction.request.limits;
  double wanted = limits.seconds;
  if (reduction.request.signature.kind != FailureKind::Hang) {
    std::lock_guard guard(mutex);
    if (slowest > 0)
      wanted = 15 + 10 * slowest;
  } else if (runs == Runs::OneStage) {
    constexpr double bytesPerSecond = 100'000;
    wanted = 1;
    for (const auto &[name, text] : job.files)
      wanted += text.size() / bytesPerSecond;
  }
  limits.seconds = std::min(limits.seconds, wanted);
  return limits;
}

// Many mistakes share a message: `atomicAdd(float2 *, float2)` and `atomicAdd()` both match no
// overload. So a candidate must also give the original's reasons, and no error of its own.
Expected<bool> Oracle::isTheOriginalError(const Outcome &outcome) {
  Diagnosis seen = comparableDiagnosis(outcome);
  const ReduceRequest &request = reduction.request;
  if (seen.otherErrors.empty() && request.signature.kind != FailureKind::Error)
    return true;
  std::lock_guard guard(originalMutex);
  if (!original) {
    original = comparableDiagnosis(
        request.failure
            ? *request.failure
            : TRY(replay(reduction.session, request.job, request.bad, {.limits = request.limits})));
    original->otherErrors.push_back(comparableMessage(request.signature.message));
  }
  return isSubset(seen.otherErrors, original->otherErrors) &&
         isSubset(seen.details, original->details) &&
         seen.details.empty() == original->details.empty();
}

Expected<Oracle::Answer> Oracle::failsOnce(const Job &job, const std::stop_token &stop) {
  const ReduceRequest &request = reduction.request;
  ++reduction.tests;
  if (request.testScript)
    return Answer{TRY(scriptAccepts(job, stop))};
  Outcome outcome = TRY(replay(reduction.session, job, request.bad,
                               {.freshness = freshness(), .limits = limitsFor(job), .stop = stop}));
  if (request.restoreNames)
    outcome.output = request.restoreNames(outcome.output);
  Answer refusal = {.failsOtherwise = !outcome.passed()};
  if (stop.stop_requested() || !shows(outcome, request.signature))
    return refusal;
  {
    std::lock_guard guard(mutex);
    slowest = std::max(slowest, outcome.seconds);
  }
  // Where there is a good toolchain, it is what keeps the candidate a valid program.
  return request.good || TRY(isTheOriginalError(outcome)) ? Answer{true} : refusal;
}

// The script is the user's own program, so it runs as they would run it, with no sandbox.
Expected<bool> Oracle::scriptAccepts(const Job &job, const std::stop_token &stop) {
  ScratchFolder folder = TRY(ScratchFolder::create());
  TRY(writeFiles(folder.path(), job.files));
  Finished finished = TRY(runProcess({.argv = {realPath(*reduction.request.testScript)},
                                      .folder = folder.path(),
                                      .limits = reduction.session.limits,
                                      .stop = stop}));
  return finished.status.ok();
}

Expected<Oracle::Answer> Oracle::tryOnBad(const Job &candidate, const std::stop_token &stop,
                                          Patience patience) {
  std::optional<Job> job = badTest ? TRY(badTest(candidate)) : candidate;
  if (!job)
    return Answer();
  if (reduction.request.linkOnBad)
    job = reduction.request.linkOnBad(*job);
  std::string key = "bad" + digestOf(*job);
  unsigned runs = runsToSee(reduction.request.failureRate);
  auto ask = [&]() -> Expected<Answer> {
    Answer answer;
    for (unsigned left = runs; left > 0 && !answer.isYes && !stop.stop_requested(); --left)
      answer = TRY(failsOnce(*job, stop));
    return answer;
  };
  Answer answer = TRY(remembered(key, stop, ask));
  if (answer.isYes || runs == 1 || patience == Patience::Usual)
    return answer;
  // A smaller input often crashes less often than the one whose rate was measured.
  runs *= 8;
  return remembered("again" + key, stop, ask);
}

Expected<bool> Oracle::passes(const Job &candidate, const std::stop_token &stop) {
  const ReduceRequest &request = reduction.request;
  if (!request.good || request.testScript)
    return true;
  std::optional<Job> job = request.forGood(candidate);
  if (goodTest)
    job = TRY(goodTest(*job));
  if (!job)
    return false;
  if (request.linkOnGood)
    job = request.linkOnGood(*job);
  auto ask = [&]() -> Expected<Answer> {
    ++reduction.tests;
    Outcome outcome =
        TRY(replay(reduction.session, *job, *request.good,
                   {.freshness = freshness(), .limits = request.limits, .stop = stop}));
    return Answer{outcome.passed()};
  };
  return TRY(remembered("good" + digestOf(*job), stop, ask)).isYes;
}

Expected<bool> Oracle::holds(const Job &candidate) {
  std::stop_source refuted;
  TRY(forEachIndex(2, reduction.session.settings.jobs, [&](size_t side) -> Error {
    std::stop_token stop = refuted.get_token();
    if (!stop.stop_requested() &&
        !TRY(side == 0 ? fails(candidate, stop, Patience::Long) : passes(candidate, stop)))
      refuted.request_stop();
    return Error::success();
  }));
  return !refuted.stop_requested();
}

} // namespace gpurepro::reducer
