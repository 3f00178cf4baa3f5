#include "reproducer/nightly/confirm.h"

#include "backends/support/clock.h"
#include "reproducer/diagnostics/wording.h"
#include "reproducer/replay/outcome_cache.h"
#include "reproducer/symptoms/symptom.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro::nightly {
namespace {

Verdict verdictOf(const Outcome &outcome, const Expectation &expected) {
  constexpr int cannotExecute = 126, notFound = 127;
  Verdict verdict = judge(outcome, expected.saved.value_or(Signature()));
  // Exit 126 or 127 means a half-built toolchain: a program or library could not be loaded.
  bool didNotStart = llvm::is_contained({cannotExecute, notFound}, outcome.status.shellCode());
  return verdict == Verdict::Different && didNotStart ? Verdict::Unavailable : verdict;
}

void setFlaky(Cell &cell) {
  cell.result = Result::Flaky;
  cell.reusable = false;
}

Error confirmFailure(Cell &cell, const Outcome &first, const Expectation &expected,
                     RunAgain runAgain) {

  cell.evidence = Evidence::of(first, expected.quotesSource);
  Signature signature = cell.evidence->signature();
  cell.result = Result::Fail;
  cell.reusable = isReusable(first);
  if (expected.wasFlaky && expected.sameKey) {
    setFlaky(cell);
    return Error::success();
  }
  if (expected.failing && sameFailure(*expected.failing, signature))
    return Error::success();
  unsigned wanted = symptomOf(signature).mayBeFlaky() ? runsToTrustACrash : 2;
  for (unsigned runs = 1; runs < wanted && cell.result == Result::Fail; ++runs)
    if (TRY(runAgain()).passed())
      setFlaky(cell);
  return Error::success();
}

Error confirmPass(Cell &cell, const Outcome &first, const Expectation &expected,
                  RunAgain runAgain) {
  cell.result = Result::Pass;
  cell.reusable = true;
  // Whatever the cell's failure was, once it was flaky it is sampled as a flaky crash is.
  double allowed = expected.wasFlaky
                       ? repeatSeconds({FailureKind::Crash}, {{}, Rigor::Confirm, /*isFlaky=*/true})
                       : 0;
  for (const std::optional<Signature> &earlier : {expected.failing, expected.saved})
    if (earlier)
      allowed = std::max(allowed, repeatSeconds(*earlier, {.failingRuns = runsToTrustACrash}));
  Stopwatch repeating;
  unsigned runs = 1;
  for (; runs < runsToTrustAPass && repeating.seconds() + first.seconds < allowed; ++runs)
    if (Outcome next = TRY(runAgain()); !next.status.ok()) {
      cell.evidence = Evidence::of(next, expected.quotesSource);
      setFlaky(cell);
      return Error::success();
    }
  if (runs < runsToTrustAPass && expected.wasFlaky && expected.sameKey)
    setFlaky(cell);
  return Error::success();
}

} // namespace

bool refusesArchitecture(const Outcome &outcome) {
  return judge(outcome, {}) == Verdict::Unavailable &&
         refusalIn(outcome.output) == Refusal::Architecture;
}

Error confirmResult(Cell &cell, Outcome first, const Expectation &expected, RunAgain runAgain) {
  if (first.cached && expected.wasFlaky)
    first = TRY(runAgain());
  Verdict verdict = verdictOf(first, expected);
  if (verdict == Verdict::Pass)
    return confirmPass(cell, first, expected, runAgain);
  if (verdict != Verdict::Unavailable)
    return confirmFailure(cell, first, expected, runAgain);
  cell.result = Result::Unavailable;
  // Do not reuse a failure to start: the same program may start tomorrow.
  cell.reusable = refusesArchitecture(first) ||
                  (first.unavailable.empty() && judge(first, {}) == Verdict::Unavailable);
  cell.reason = !first.unavailable.empty() ? first.unavailable
                : first.status.ok()        ? "the toolchain does not know " + cell.id.arch
                                           : essentialMessage(diagnose(first).root.message);
  if (refusesArchitecture(first) && !first.status.ok()) {
    cell.result = Result::Refused;
    cell.evidence = Evidence::of(first, expected.quotesSource);
  }
  return Error::success();
}

} // namespace gpurepro::nightly
