// Finding a GPU and starting programs on it, through the launchers in program/.
#pragma once

#include "backends/process/process.h"
#include "backends/toolchain/architecture.h"

namespace gpurepro {

struct Gpu {
  Vendor vendor = Vendor::Cuda;
  unsigned ordinal = 0;
  std::string arch; ///< `sm_90`, `gfx90a:sramecc+:xnack-`.
  std::string name;
};

/// `Unavailable`, with the driver's reason, where there is no such GPU. Asked once; thread-safe.
Expected<Gpu> findGpu(Vendor vendor, unsigned ordinal);

/// `Unavailable` when gpurepro was built without that vendor's headers.
Expected<Path> launcherProgram(Vendor vendor);

/// `launch`, which has a sandbox, with the drivers and the GPUs' device files in sight.
Launch withGpuAccess(Launch launch);

/// What a machine without gpurepro needs to build and start a launcher.
Expected<Files> launcherSources();

} // namespace gpurepro
