// What a kernel is compiled for.
#pragma once

#include "backends/support/problem.h"
#include "backends/support/spelling.h"

namespace gpurepro::kernels {

enum class Platform { Cuda, Rocm, Cpu };
constexpr auto spellings(Platform) { return std::array{"cuda", "rocm", "cpu"}; }

/// `sm_90a`, `compute_90` or `gfx90a:xnack-`. Safe in a file name and as an argument.
struct Architecture {
  Platform platform = Platform::Cuda;
  std::string name;
  std::string processor; ///< As LLVM names it: `sm_90a`, `sm_90`, `gfx90a`.
  std::string features;  ///< As LLVM names them: `-xnack`.

  /// Checks the syntax only. Each compiler decides whether it supports the architecture.
  static Expected<Architecture> parse(StringRef name);
  /// True for `compute_N`, which stays PTX.
  bool isVirtual() const { return name.starts_with("compute_"); }
  std::string triple() const {
    return platform == Platform::Rocm ? "amdgcn-amd-amdhsa" : "nvptx64-nvidia-cuda";
  }
};

/// The vendor of an architecture, or of the first in a list.
inline Platform platformOf(StringRef arch) {
  return arch.starts_with("gfx") ? Platform::Rocm : Platform::Cuda;
}

} // namespace gpurepro::kernels
