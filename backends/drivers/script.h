// A job's plans (plan.h) as a shell script that needs no gpurepro.
#pragma once

#include "backends/drivers/job.h"

namespace gpurepro {

/// `sh SCRIPT [ROOT...]` runs the job on the toolchain in ROOT. The job's files lie in the folder
/// `inputs` beside the script. `guard` is shell that runs its arguments under the failure's limits.
Expected<std::string> scriptOf(const Job &job, StringRef inputs, StringRef guard);

} // namespace gpurepro
