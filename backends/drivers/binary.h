#pragma once

#include "backends/process/process.h"
#include "backends/toolchain/toolchains.h"

namespace gpurepro {

/// The targets of the GPU code in a program, library or object: `sm_80`, `compute_90`, `gfx90a`.
/// NVIDIA's cuobjdump reads the CUDA code, and is fetched if no toolkit has it.
Expected<Strings> targetsIn(const Path &binary, Toolchains &toolchains, Isolation isolation);

} // namespace gpurepro
