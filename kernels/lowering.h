// From a gpu.module to code, in the worker. The module may be a catalog kernel, over arith and
// math, or a dump in the LLVM dialect; a dump for one vendor is retargeted to the other's.
#pragma once

#include "backends/process/worker.h"
#include "backends/toolchain/architecture.h"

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
  /// 88 means PTX 8.8. A version below the target's minimum is raised to that minimum.
  unsigned ptxVersion = 0;
  bool flushDenormals = false;
  /// Bitcode libraries. Only the functions that the module calls are linked.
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

/// An unreadable module, a failed lowering or an unknown target is `Unavailable`; a crash of LLVM
/// is `Failed`. Recent results are cached, so toolchains that make the same request share one run.
Expected<Lowered> lower(Workers &workers, const LowerRequest &request);

/// False only when the module surely calls nothing in libdevice or ROCm's device libraries.
bool callsDeviceLibrary(StringRef mlir);

/// The passes from a catalog kernel to the LLVM dialect, for `mlir-opt --pass-pipeline`.
std::string devicePipeline(const Architecture &arch);

/// LLVM IR that defines the control constants of ROCm's device libraries. ROCm ships them as
/// bitcode files, but has none for an architecture newer than the release.
std::string libraryControls(const Architecture &arch);

/// The release that the worker was built with, such as "LLVM 22".
std::string workerRelease();

} // namespace gpurepro::kernels
