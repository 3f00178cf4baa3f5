#include "reproducer/steps/isolate/isolate.h"

#include "backends/drivers/driver.h"
#include "reproducer/symptoms/sample.h"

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

} // namespace gpurepro
