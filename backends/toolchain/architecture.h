// What GPU code is compiled for.
#pragma once

#include "backends/support/problem.h"
#include "backends/toolchain/role.h"

namespace gpurepro {

enum class Vendor { Cuda, Rocm };
constexpr auto spellings(Vendor) { return std::array{"cuda", "rocm"}; }

/// The family of the vendor's own toolchains.
inline Family familyOf(Vendor vendor) {
  return vendor == Vendor::Rocm ? Family::Rocm : Family::Cuda;
}

/// The vendor of an architecture, or of the first in a list.
inline Vendor vendorOf(StringRef arch) {
  return arch.starts_with("gfx") ? Vendor::Rocm : Vendor::Cuda;
}

/// True for `compute_N`, which stays PTX until the GPU's driver loads it.
inline bool isVirtual(StringRef arch) { return arch.starts_with("compute_"); }

/// True for a word that begins as an architecture's name does.
inline bool looksLikeArchitecture(StringRef word) {
  return vendorOf(word) == Vendor::Rocm || word.starts_with("sm_") || isVirtual(word);
}

inline std::string tripleOf(Vendor vendor) {
  return vendor == Vendor::Rocm ? "amdgcn-amd-amdhsa" : "nvptx64-nvidia-cuda";
}

/// `sm_90a`, `compute_90` or `gfx90a:xnack-`. Safe in a file name and as an argument.
struct Architecture {
  Vendor vendor = Vendor::Cuda;
  std::string name;
  std::string processor; ///< As LLVM names it: `sm_90a`, `sm_90`, `gfx90a`.
  std::string features;  ///< As LLVM names them: `-xnack`.

  /// Checks the syntax only. Each compiler decides whether it supports the architecture.
  static Expected<Architecture> parse(StringRef name);
};

} // namespace gpurepro
