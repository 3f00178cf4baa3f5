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

/// The stage in which clang hangs or runs out of memory, which its output does not tell: the first
/// at which it still does when told to stop there. Nothing for another driver.
Expected<std::optional<Stage>> locateClangStage(Session &session, const Job &job,
                                                const Toolchain &toolchain,
                                                const Signature &signature, const Limits &limits);

/// `job` building only for `archs`, of those that it names.
Job keepArchitectures(Job job, const Strings &archs);
Job replaceArchitectures(Job job, const Strings &archs);
Strings architecturesOf(const Job &job);

/// One architecture of each generation that the job does not build for yet.
Strings otherArchitectures(const Job &job);

bool hasBuiltInRole(const Job &job);

} // namespace gpurepro
