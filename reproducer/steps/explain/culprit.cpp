#include "reproducer/steps/explain/culprit.h"

#include "backends/drivers/driver.h"
#include "backends/drivers/hybrid.h"
#include "backends/support/parallel.h"
#include "reproducer/diagnostics/wording.h"
#include "reproducer/steps/isolate/isolate.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

bool gotPast(const Sample &run, const Signature &signature) {
  return run.verdict == Verdict::Pass || (run.runs > 0 && run.stage && signature.stage &&
                                          run.stage > signature.stage && !isBad(run.verdict));
}

} // namespace

Expected<std::vector<Role>> findCulprits(Session &session, const Case &subject,
                                         const Toolchain &good, const Toolchain &bad) {
  std::vector<Role> changed = swappableRoles(subject.smallestJob(), good, bad);
  if (changed.size() <= 1)
    return changed;
  // The reduced job stands for the original only where it gives the same two verdicts.
  std::optional<Job> job;
  if (subject.reduction && subject.reduction->passesOn == good.name)
    job = TRY(stopAtFailure(session, subject, subject.reduction->job, bad));
  if (!job)
    job = subject.job;
  Sampling sampling = samplingFor(session, subject, Rigor::Search);
  sampling.rigor = sampling.isFlaky ? Rigor::Search : Rigor::Glance;
  sampling.freshness = Freshness::Fresh;
  auto swapEach = [&](llvm::ArrayRef<Role> roles, const Toolchain &base, const Toolchain &donor,
                      auto blames) -> Expected<std::vector<Role>> {
    std::vector<Sample> runs(roles.size());
    TRY(forEachIndex(roles.size(), session.settings.jobs, [&](size_t index) -> Error {
      Hybrid hybrid = TRY(swapPart(base, roles[index], donor.parts.at(roles[index])));
      runs[index] = TRY(sample(session, *job, hybrid.toolchain, subject.signature, sampling));
      return Error::success();
    }));
    std::vector<Role> blamed;
    for (auto [role, run] : llvm::zip(roles, runs))
      if (blames(run))
        blamed.push_back(role);
    // If every swap changes the verdict, the cause is the swapping and not a component.
    return blamed.size() == roles.size() ? std::vector<Role>() : blamed;
  };
  auto fails = [](const Sample &run) { return isBad(run.verdict); };
  // The failing stage's program is the usual culprit. One other swap is its control.
  std::ranges::stable_partition(changed, [&](Role role) {
    return factsOf(role) && factsOf(role)->stage == subject.signature.stage;
  });
  std::vector<Role> culprits =
      TRY(swapEach(llvm::ArrayRef(changed).take_front(2), good, bad, fails));
  if (culprits.empty() && changed.size() > 2)
    culprits = TRY(swapEach(changed, good, bad, fails));
  if (!culprits.empty())
    return culprits;
  return swapEach(changed, bad, good,
                  [&](const Sample &run) { return gotPast(run, subject.signature); });
}

Expected<std::string> findPass(Session &session, const Case &subject, const Toolchain &bad) {
  std::optional<Stage> stage = subject.signature.stage;
  if (!subject.signature.pass.empty() || (stage != Stage::LlvmOpt && stage != Stage::LlvmCodegen))
    return subject.signature.pass;
  bool alone = subject.isolated && !subject.isolated->job.commands.empty();
  const Job &job = alone ? subject.isolated->job : subject.smallestJob();
  auto limitedTo = [&](size_t limit) {
    Job limited = job;
    Command &command = limited.commands.back();
    command = driverOf(command.role)
                  .withLlvmOption(command, "-opt-bisect-limit=" + std::to_string(limit));
    return replay(session, limited, bad, {.limits = limitsFor(session, subject)});
  };
  Outcome whole = TRY(limitedTo(INT32_MAX));
  if (!isBad(judge(whole, subject.signature)))
    return "";
  if (std::string pass = diagnose(whole).root.pass; !pass.empty())
    return pass;
  // Find the lowest limit at which the job fails. At 0, only the required passes run.
  Strings passes = passesRun(whole.output);
  size_t low = 0, high = passes.size();
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (isBad(judge(TRY(limitedTo(middle)), subject.signature)))
      high = middle;
    else
      low = middle + 1;
  }
  return high == 0 ? "" : passes[high - 1];
}

} // namespace gpurepro
