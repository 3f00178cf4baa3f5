// A CUDA or HIP program of the user's own, as a run-time job.
#pragma once

#include "backends/drivers/job.h"
#include "backends/drivers/outcome.h"
#include "backends/toolchain/architecture.h"

namespace gpurepro {

/// `compiling`, whose one command is nvcc's or hipcc's, changed to link a program and run it. It
/// builds for `arch` unless it names architectures itself.
Expected<Job> programJob(Job compiling, const Architecture &arch,
                         const std::optional<std::string> &expectedOutput);

/// Makes a program's end the outcome: it must exit with 0, and print `expectedOutput` where given.
void recordProgram(Outcome &outcome, const Finished &ran,
                   const std::optional<std::string> &expectedOutput);

/// Makes the outcome a failure at run time.
void recordFailure(Outcome &outcome, const std::string &text, ExitStatus status = {.code = 1});

} // namespace gpurepro
