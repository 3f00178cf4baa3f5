// The failing stage on its own, so that a report can say "ptxas crashed on this PTX" where the log
// said "Segmentation fault".
#pragma once

#include "reproducer/replay/replay.h"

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

} // namespace gpurepro
