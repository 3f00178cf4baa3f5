#include "reproducer/replay/verdict.h"

#include "backends/drivers/driver.h"
#include "reproducer/diagnostics/wording.h"

namespace gpurepro {
Diagnosis diagnose(const Outcome &outcome) {
  Diagnosis diagnosis = diagnose(outcome.output, outcome.status);
  Signature &root = diagnosis.root;
  if (outcome.stage)
    root.stage = outcome.stage;
  else if (!root.stage && root.kind == FailureKind::Error && !outcome.ran.empty())
    root.stage = root.line ? driverOf(outcome.ran.back().role).facts.frontEnd : Stage::Driver;
  return diagnosis;
}

Verdict judge(const Outcome &outcome, const Signature &wanted) {
  if (!outcome.unavailable.empty() || outcome.status.ending == Ending::Cancelled)
    return Verdict::Unavailable;
  // llc warns of an unknown GPU, and then compiles for another.
  if (outcome.status.ok())
    return refusalIn(outcome.output) == Refusal::Architecture ? Verdict::Unavailable
                                                              : Verdict::Pass;
  if (sameFailure(wanted, diagnose(outcome).root))
    return Verdict::Reproduced;
  return refusalIn(outcome.output) != Refusal::None ? Verdict::Unavailable : Verdict::Different;
}

} // namespace gpurepro
