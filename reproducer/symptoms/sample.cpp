#include "reproducer/symptoms/sample.h"

#include "backends/support/clock.h"
#include "backends/support/parallel.h"
#include "reproducer/symptoms/control.h"
#include "reproducer/symptoms/symptom.h"

#include <cmath>

namespace gpurepro {
namespace {

constexpr size_t keptOutputBytes = 64 << 10;

void record(Sample &sample, const Outcome &outcome) {
  sample.status = outcome.unavailable.empty() ? outcome.status : ExitStatus();
  sample.stage = outcome.passed() || !outcome.unavailable.empty() ? std::nullopt
                                                                  : diagnose(outcome).root.stage;
  sample.output = outcome.unavailable.empty() ? outcome.output : outcome.unavailable;
  if (size_t size = sample.output.size(); size > keptOutputBytes) // The root may be at either end.
    sample.output.replace(keptOutputBytes / 2, size - keptOutputBytes, "\n[...]\n");
  sample.seconds = outcome.seconds;
  sample.peakBytes = outcome.peakBytes;
  sample.assumptions = outcome.assumptions;
  sample.headers = outcome.headers;
  sample.cached = outcome.cached;
}

} // namespace

Signature Sample::signature() const {
  return diagnose(Outcome{.status = status, .stage = stage, .output = output}).root;
}

std::string Sample::complaint() const {
  return abbreviate(
      status.ok() ? StringRef(output).trim().split('\n').first.str() : signature().message, 300);
}

unsigned runsToSee(double failureRate) {
  constexpr double mostRuns = 40;
  if (failureRate >= 1)
    return 1;
  return std::ceil(std::min(mostRuns, std::log(0.1) / std::log1p(-std::max(failureRate, 0.01))));
}

double repeatSeconds(const Signature &signature, const Sampling &sampling) {
  if (!symptomOf(signature).mayBeFlaky() || sampling.rigor == Rigor::Glance)
    return 0;
  if (sampling.rigor == Rigor::Exhaust)
    return std::numeric_limits<double>::infinity();
  // A crash with a message of its own is a check that fired, which corrupt memory seldom decides.
  if (sampling.rigor == Rigor::Confirm)
    return signature.bare || sampling.isFlaky ? 30 : 1;
  return sampling.isFlaky ? 8 : signature.bare || sampling.failingRuns > 1 ? 2 : 0;
}

Verdict combine(Verdict earlier, Verdict next) {
  if (isBad(earlier) || isBad(next))
    return earlier == next ? earlier : Verdict::Flaky;
  return earlier == Verdict::Pass ? next : earlier;
}

Expected<Verdict>
repeatUntilTrusted(Verdict first, const Sampling &sampling, unsigned batch,
                   llvm::function_ref<bool()> hasTime,
                   llvm::function_ref<Expected<std::vector<Verdict>>(unsigned)> run) {
  Verdict verdict = first;
  for (unsigned runs = 1; hasTime();) {
    unsigned wanted = verdict == Verdict::Reproduced ? sampling.failingRuns
                      : verdict == Verdict::Pass     ? sampling.passingRuns
                                                     : runsToTrustAPass;
    if (runs >= wanted)
      break;
    for (Verdict next : TRY(run(std::min(batch, wanted - runs)))) {
      verdict = combine(verdict, next);
      ++runs;
    }
  }
  return verdict;
}

Sample sampleOf(const Outcome &outcome, const Toolchain &toolchain, const Signature &signature) {
  Sample result = {toolchain.name,
                   {toolchain.roots.begin(), toolchain.roots.end()},
                   symptomOf(signature).judge(outcome, signature),
                   1};
  result.failures = isBad(result.verdict);
  record(result, outcome);
  return result;
}

Expected<Sample> sample(Session &session, const Job &job, const Toolchain &toolchain,
                        const Signature &signature, const Sampling &sampling) {
  Outcome first = TRY(replay(session, job, toolchain, {sampling.freshness, sampling.limits}));
  if (signature.bare && judge(first, signature) == Verdict::Reproduced)
    first.unavailable = TRY(whyBroken(session, job, toolchain, first));
  Sample result = sampleOf(first, toolchain, signature);
  // Corrupt memory may crash in another place each time. Another error stays another error.
  bool isElsewhere = result.verdict == Verdict::Different;
  double allowed = repeatSeconds(signature, sampling);
  if (allowed == 0 || result.verdict == Verdict::Unavailable ||
      (isElsewhere && !symptomOf(result.signature()).mayBeFlaky()))
    return result;
  Stopwatch repeating;
  // A crash in another place is tried again, whatever that costs.
  auto hasTime = [&] {
    return (result.verdict == Verdict::Different && result.runs < runsToTrustACrash - 1) ||
           repeating.seconds() + first.seconds < allowed;
  };
  auto runBatch = [&](unsigned count) -> Expected<std::vector<Verdict>> {
    std::vector<Outcome> outcomes(count);
    TRY(forEachIndex(count, count, [&](size_t index) -> Error {
      outcomes[index] = TRY(replay(session, job, toolchain, {Freshness::Fresh, sampling.limits}));
      return Error::success();
    }));
    std::vector<Verdict> verdicts;
    for (const Outcome &outcome : outcomes) {
      Verdict verdict = verdicts.emplace_back(symptomOf(signature).judge(outcome, signature));
      if (result.failures == 0 && verdict != Verdict::Pass)
        record(result, outcome);
      result.failures += isBad(verdict);
      ++result.runs;
    }
    return verdicts;
  };
  result.verdict =
      TRY(repeatUntilTrusted(result.verdict, sampling, session.settings.jobs, hasTime, runBatch));
  return result;
}

} // namespace gpurepro
