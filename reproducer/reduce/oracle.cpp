#include "reproducer/reduce/oracle.h"

#include "backends/support/parallel.h"

#include <cmath>

namespace gpurepro::reducer {
namespace {

/// Enough runs to see a failure of this rate nine times in ten.
unsigned runsFor(double failureRate) {
  constexpr double mostRuns = 40;
  if (failureRate >= 1)
    return 1;
  return std::ceil(std::min(mostRuns, std::log(0.1) / std::log1p(-std::max(failureRate, 0.01))));
}

/// Both come from one toolchain, so a crash that no longer names its pass is another crash.
bool shows(const Outcome &outcome, const Signature &wanted) {
  return judge(outcome, wanted) == Verdict::Reproduced &&
         (!wanted.bare || wanted.pass.empty() == diagnose(outcome).root.pass.empty());
}

Strings otherErrorsOf(const Outcome &outcome) {
  Strings errors = diagnose(outcome).otherErrors;
  for (std::string &error : errors)
    error = comparableMessage(error);
  return errors;
}

} // namespace

std::string digestOf(const Job &job) {
  std::string parts = printJson(toJson(job));
  for (const auto &[name, text] : job.files)
    parts += name + '\0' + digest(text);
  return digest(parts);
}

Expected<bool> Oracle::remembered(const std::string &key, const std::stop_token &stop,
                                  Question ask) {
  {
    std::lock_guard guard(mutex);
    if (auto known = answers.find(key); known != answers.end())
      return known->second;
  }
  bool answer = TRY(ask());
  std::lock_guard guard(mutex);
  if (!stop.stop_requested())
    answers[key] = answer;
  return answer;
}

// The real driver's runs confirm, and a flaky failure's differ.
Freshness Oracle::freshness() const {
  return pace == Pace::Quick && reduction.request.failureRate >= 1 ? Freshness::Cached
                                                                   : Freshness::Fresh;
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
  } else if (pace == Pace::Quick) {
    constexpr double bytesPerSecond = 100'000;
    wanted = 1;
    for (const auto &[name, text] : job.files)
      wanted += text.size() / bytesPerSecond;
  }
  limits.seconds = std::min(limits.seconds, wanted);
  return limits;
}

Expected<bool> Oracle::addsNoError(const Outcome &outcome) {
  Strings errors = otherErrorsOf(outcome);
  if (errors.empty())
    return true;
  const ReduceRequest &request = reduction.request;
  std::lock_guard guard(originalMutex);
  if (!originalErrors) {
    Outcome original = TRY(replay(reduction.session, request.job, request.bad,
                                  {.freshness = Freshness::Cached, .limits = request.limits}));
    originalErrors = original.passed() ? Strings() : otherErrorsOf(original);
    originalErrors->push_back(comparableMessage(request.signature.message));
  }
  return llvm::all_of(errors,
                      [&](auto &error) { return llvm::is_contained(*originalErrors, error); });
}

Expected<bool> Oracle::failsOnce(const Job &job, const std::stop_token &stop) {
  const ReduceRequest &request = reduction.request;
  ++reduction.tests;
  if (reduction.session.settings.testScript)
    return scriptAccepts(job, stop);
  Outcome outcome = TRY(replay(reduction.session, job, request.bad,
                               {.freshness = freshness(), .limits = limitsFor(job), .stop = stop}));
  if (stop.stop_requested() || !shows(outcome, request.signature))
    return false;
  {
    std::lock_guard guard(mutex);
    slowest = std::max(slowest, outcome.seconds);
  }
  // Where there is a good toolchain, it is what keeps the candidate a valid program.
  return request.good ? true : addsNoError(outcome);
}

// The script is the user's own program, so it runs as they would run it, with no sandbox.
Expected<bool> Oracle::scriptAccepts(const Job &job, const std::stop_token &stop) {
  ScratchFolder folder = TRY(ScratchFolder::create());
  TRY(writeFiles(folder.path(), job.files));
  Finished finished = TRY(runProcess({.argv = {realPath(*reduction.session.settings.testScript)},
                                      .folder = folder.path(),
                                      .limits = reduction.session.limits,
                                      .stop = stop}));
  return finished.status.ok();
}

Expected<bool> Oracle::fails(const Job &candidate, const std::stop_token &stop) {
  std::optional<Job> job = badBench ? TRY(badBench(candidate)) : candidate;
  if (!job)
    return false;
  return remembered("bad" + digestOf(*job), stop, [&]() -> Expected<bool> {
    for (unsigned runs = runsFor(reduction.request.failureRate); runs > 0; --runs)
      if (!stop.stop_requested() && TRY(failsOnce(*job, stop)))
        return true;
    return false;
  });
}

Expected<bool> Oracle::passes(const Job &candidate, const std::stop_token &stop) {
  const ReduceRequest &request = reduction.request;
  if (!request.good || reduction.session.settings.testScript)
    return true;
  std::optional<Job> job = goodBench ? TRY(goodBench(candidate)) : candidate;
  if (!job)
    return false;
  return remembered("good" + digestOf(*job), stop, [&]() -> Expected<bool> {
    ++reduction.tests;
    Outcome outcome =
        TRY(replay(reduction.session, *job, *request.good,
                   {.freshness = freshness(), .limits = request.limits, .stop = stop}));
    return outcome.passed();
  });
}

Expected<bool> Oracle::holds(const Job &candidate) {
  std::stop_source refuted;
  TRY(forEachIndex(2, reduction.session.settings.jobs, [&](size_t side) -> Error {
    std::stop_token stop = refuted.get_token();
    if (!stop.stop_requested() &&
        !TRY(side == 0 ? fails(candidate, stop) : passes(candidate, stop)))
      refuted.request_stop();
    return Error::success();
  }));
  return !refuted.stop_requested();
}

} // namespace gpurepro::reducer
