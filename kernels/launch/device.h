// Where code runs.
#pragma once

#include "backends/launchers/gpu.h"
#include "backends/toolchain/architecture.h"

namespace gpurepro {

/// The value of `--device`: `cpu`, `gpu`, `cuda` or `rocm`, the last three with an optional `:N`,
/// or N alone.
struct DeviceChoice {
  std::optional<Vendor> vendor; ///< Empty for either vendor's GPU.
  bool isCpu = false;
  unsigned ordinal = 0;

  static Expected<DeviceChoice> parse(StringRef text);
};

/// The chosen GPU. Where the choice leaves the vendor open, `preferred` is tried first.
Expected<Gpu> findGpu(const DeviceChoice &choice, Vendor preferred);

} // namespace gpurepro
