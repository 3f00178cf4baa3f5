#pragma once

#include "backends/drivers/job.h"
#include "backends/toolchain/toolchain.h"

namespace gpurepro {

/// The first line of the host compiler's `--version`. Empty when the job runs none.
Expected<std::string> hostCompilerOf(const Job &job, const Toolchain &toolchain);

} // namespace gpurepro
