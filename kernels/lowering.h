// From a gpu.module to code, in the worker. The module may be a catalog kernel, over arith and
// math, or a dump in the LLVM dialect; a dump for one vendor is retargeted to the other's.
#pragma once

#include "backends/process/worker.h"
#include "kernels/architecture.h"

namespace gpurepro::kernels {

enum class Emit {
  DeviceMlir, ///< The LLVM dialect with NVVM or ROCDL, in generic form, as TensorFlow dumps it.
  PortableIr, ///< Unlinked and unoptimized LLVM IR that LLVM 15 and later read.
  OptimizedIr,
  Assembly, ///< PTX or AMDGCN.
  Object,   ///< AMDGCN only.
};
constexpr auto spellings(Emit) {
  return std::array{"device-mlir", "portable-ir", "optimized-ir", "assembly", "object"};
}

struct Lowered {
  std::string code; ///< In Base64 for `Emit::Object`, until `lower` has decoded it.
  bool retargeted = false;

  static void fields(auto &self, auto field) {
    field("code", self.code);
    field("retargeted", self.retargeted);
  }
};

struct LowerRequest {
  static constexpr const char *operation = "lower";
  using Reply = Lowered;

  std::string mlir;
  std::string arch;
  Emit emit = Emit::Assembly;
  /// 88 for 8.8. Raised to the lowest that the target allows.
  unsigned ptxVersion = 0;
  bool flushDenormals = false;
  /// Bitcode files, from which what the module calls is linked.
  Strings libraries;

  static void fields(auto &self, auto field) {
    field("mlir", self.mlir);
    field("arch", self.arch);
    field("emit", self.emit);
    field("ptx_version", self.ptxVersion);
    field("flush_denormals", self.flushDenormals);
    field("libraries", self.libraries);
  }
};

/// A module that cannot be read or lowered, or an unknown target, is `Unavailable`; a crash of LLVM
/// is `Failed`. Recent answers are remembered, so toolchains that ask the same share one.
Expected<Lowered> lower(Workers &workers, const LowerRequest &request);

/// False only when the module surely calls nothing in libdevice or ROCm's device libraries.
bool callsDeviceLibrary(StringRef mlir);

/// The passes from a catalog kernel to the LLVM dialect, for `mlir-opt --pass-pipeline`.
std::string devicePipeline(const Architecture &arch);

/// LLVM IR with the constants that steer ROCm's device libraries. ROCm ships each in a file of its
/// own, but has none for an architecture that is newer than the release.
std::string libraryControls(const Architecture &arch);

/// "LLVM 22": what the worker was built with.
std::string workerRelease();

} // namespace gpurepro::kernels
