#include "reproducer/replay/sample.h"

#include "backends/support/clock.h"
#include "backends/support/parallel.h"
#include "reproducer/replay/control.h"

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
}

} // namespace

Signature Sample::signature() const {
  return diagnose(Outcome{.status = status, .stage = stage, .output = output}).root;
}

std::string Sample::complaint() const {
  return abbreviate(
      status.ok() ? StringRef(output).trim().split('\n').first.str() : signature().message, 300);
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
                   judge(outcome, signature),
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
  // Corrupt memory may crash in another place each time; another error stays another error.
  bool settled =
      result.verdict == Verdict::Unavailable ||
      (result.verdict == Verdict::Different && diagnose(first).root.kind != FailureKind::Crash);
  if (signature.kind != FailureKind::Crash || settled)
    return result;
  Stopwatch repeating;
  // A first run that crashed elsewhere is tried again whatever that costs.
  constexpr unsigned leastRuns = 3;
  auto hasTime = [&] {
    return (result.verdict == Verdict::Different && sampling.repeatSeconds > 0 &&
            result.runs < leastRuns) ||
           repeating.seconds() + first.seconds < sampling.repeatSeconds;
  };
  auto runBatch = [&](unsigned count) -> Expected<std::vector<Verdict>> {
    std::vector<Outcome> outcomes(count);
    TRY(forEachIndex(count, count, [&](size_t index) -> Error {
      outcomes[index] = TRY(replay(session, job, toolchain, {Freshness::Fresh, sampling.limits}));
      return Error::success();
    }));
    std::vector<Verdict> verdicts;
    for (const Outcome &outcome : outcomes) {
      Verdict verdict = verdicts.emplace_back(judge(outcome, signature));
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
