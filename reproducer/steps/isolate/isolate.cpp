#include "reproducer/steps/isolate/isolate.h"

#include "backends/drivers/driver.h"
#include "reproducer/symptoms/symptom.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {

Expected<std::optional<Job>> isolateStage(Session &session, const Job &job,
                                          const Toolchain &toolchain, const Signature &signature,
                                          const Limits &limits) {
  Experiments experiments = {[&](const Job &variant, const char *glob) {
                               return replay(session, variant, toolchain,
                                             {.limits = limits, .keep = glob});
                             },
                             [&](const Job &stage) -> Expected<bool> {
                               return isBad(TRY(sample(session, stage, toolchain, signature,
                                                       {limits, Rigor::Search, /*isFlaky=*/true}))
                                                .verdict);
                             },
                             session.isolation};
  return driverOf(job.commands.back().role).isolate(job, signature.stage, experiments);
}

Expected<std::optional<Stage>> locateStage(Session &session, const Job &job,
                                           const Toolchain &toolchain, const Signature &signature,
                                           const Limits &limits) {
  const Command &whole = job.commands.back();
  for (const auto &[stage, command] : driverOf(whole.role).stops(whole)) {
    Job shortened = job;
    shortened.commands.back() = command;
    if (isBad(judge(TRY(replay(session, shortened, toolchain, {.limits = limits})), signature)))
      return stage;
  }
  return std::nullopt;
}

std::optional<Job> stoppingAfter(Job job, std::optional<Stage> wanted) {
  job = withFirstArchitecture(std::move(job));
  Command &last = job.commands.back();
  for (auto &[stage, command] : driverOf(last.role).stops(last))
    if (stage == wanted) {
      last = command;
      return job;
    }
  return std::nullopt;
}

Expected<std::optional<Job>> stopAtFailure(Session &session, const Case &subject, const Job &job,
                                           const Toolchain &bad) {
  std::vector<Job> choices = {job};
  if (std::optional<Job> shorter = stoppingAfter(job, subject.signature.stage))
    choices.insert(choices.begin(), *shorter);
  for (const Job &choice : choices)
    if (isBad(TRY(sample(session, choice, bad, subject.signature,
                         samplingFor(session, subject, Rigor::Search)))
                  .verdict))
      return choice;
  return std::nullopt;
}

Expected<std::optional<Job>> quickerJob(Session &session, const Case &subject) {
  auto isSlow = [](const Sample &run) { return run.seconds > slowSeconds || run.onReduced; };
  // A driver that refuses a flag does so at once, but a release that takes it may take long.
  bool isWanted = isSlow(*subject.reproduction) || subject.signature.stage == Stage::Driver ||
                  (subject.bisection && llvm::any_of(subject.bisection->timeline, isSlow));
  const Job &job = subject.draft ? *subject.draft : subject.smallestJob();
  if (!isWanted || job == *subject.job || symptomOf(subject.signature).isLimit())
    return std::nullopt;
  return stopAtFailure(session, subject, job,
                       TRY(toolchainOf(session, subject, subject.reproduction->toolchain)));
}

} // namespace gpurepro
