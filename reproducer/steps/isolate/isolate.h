// The failing stage on its own, so that a report can say "ptxas crashed on this PTX" where the log
// said "Segmentation fault".
#pragma once

#include "reproducer/case/case.h"

namespace gpurepro {

/// The failing stage's input, for the first architecture that fails. Where the stage can be run
/// alone, the job has the commands that do so, and they were seen to give `signature` again; for
/// nvcc's front end and host compiler it has only the input. Nothing when `job` is one stage
/// already.
Expected<std::optional<Job>> isolateStage(Session &session, const Job &job,
                                          const Toolchain &toolchain, const Signature &signature,
                                          const Limits &limits);

/// The stage of a failure whose output names none, such as a hang: the first at which the driver
/// still fails when it is told to stop there.
Expected<std::optional<Stage>> locateStage(Session &session, const Job &job,
                                           const Toolchain &toolchain, const Signature &signature,
                                           const Limits &limits);

/// `job` for one architecture, stopping after a stage. Nothing where its driver cannot stop there.
std::optional<Job> stoppingAfter(Job job, std::optional<Stage> wanted);

/// `job` stopping after the case's failing stage, or else as it is, whichever is first seen to fail
/// on `bad`. Nothing when neither does.
Expected<std::optional<Job>> stopAtFailure(Session &session, const Case &subject, const Job &job,
                                           const Toolchain &bad);

/// A small job that searches can run in place of a slow original. Nothing when there is none, or
/// when the original compiles quickly.
Expected<std::optional<Job>> quickerJob(Session &session, const Case &subject);

} // namespace gpurepro
