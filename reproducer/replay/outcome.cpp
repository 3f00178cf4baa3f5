#include "reproducer/replay/outcome.h"

#include "backends/support/regex.h"

namespace gpurepro {
namespace {

/// A toolchain that cannot take the job at all says nothing about the failure.
bool refusesJob(StringRef output) {
  static const LazyRE2 refusal = {
      "Unsupported gpu architecture|is not defined for option '(?:gpu-name|gpu-architecture|std)'|"
      "Unsupported \\.version|unsupported (?:GNU|clang) version|invalid target ID|"
      "[Uu]nsupported (?:HIP|CUDA) gpu architecture|cannot find ROCm device library|"
      "No available targets are compatible|unable to get target for|Unknown attribute kind|"
      // IR in the syntax of another LLVM release.
      "(?:llc|opt)[\\w-]*: .*\\.ll:\\d+:\\d+: error: "};
  return occurs(output, *refusal);
}

/// llc warns of an unknown GPU, then compiles for another.
bool ignoresTarget(StringRef output) { return output.contains("is not a recognized processor"); }

} // namespace

Diagnosis diagnose(const Outcome &outcome) {
  Diagnosis diagnosis = diagnose(outcome.output, outcome.status);
  Signature &root = diagnosis.root;
  if (outcome.stage)
    root.stage = outcome.stage;
  else if (!root.stage && root.kind == FailureKind::Error && !outcome.ran.empty())
    root.stage = root.line ? Stage::ClangFrontend : Stage::Driver;
  return diagnosis;
}

Verdict judge(const Outcome &outcome, const Signature &wanted) {
  if (!outcome.unavailable.empty() || outcome.status.ending == Ending::Cancelled)
    return Verdict::Unavailable;
  if (outcome.status.ok())
    return ignoresTarget(outcome.output) ? Verdict::Unavailable : Verdict::Pass;
  if (sameFailure(wanted, diagnose(outcome).root))
    return Verdict::Reproduced;
  return refusesJob(outcome.output) ? Verdict::Unavailable : Verdict::Different;
}

} // namespace gpurepro
