// The programs and libraries that logs speak of.
#pragma once

#include "backends/support/spelling.h"
#include "backends/toolchain/architecture.h"

namespace gpurepro {

enum class Tool {
  HloToKernel,
  TfToKernel,
  Nvcc,
  Cudafe,
  Cicc,
  Ptxas,
  Fatbinary,
  Nvlink,
  Hipcc,
  Clang,
  Opt,
  Llc,
  Lld,
  Bundler,
  MlirOpt,
  Triton,
  Xla,
  Nvrtc,
  Hiprtc,
  CudaRuntime,
  HipRuntime,
  /// The host's compiler or linker. Only an experiment can tell whether a toolkit is the cause.
  HostCompiler,
};
constexpr auto spellings(Tool) {
  return std::array{"hlo_to_kernel", "tf_to_kernel",
                    "nvcc",          "cudafe++",
                    "cicc",          "ptxas",
                    "fatbinary",     "nvlink",
                    "hipcc",         "clang",
                    "opt",           "llc",
                    "lld",           "clang-offload-bundler",
                    "mlir-opt",      "triton",
                    "xla",           "nvrtc",
                    "hiprtc",        "cuda-runtime",
                    "hip-runtime",   "host-compiler"};
}

/// The tool that a command's first word names, whatever its folder, version suffix or `.exe`.
std::optional<Tool> toolNamed(llvm::StringRef program);

/// True for GCC's drivers, whatever their folder, triple or version suffix.
bool isHostCompiler(llvm::StringRef program);

/// Empty for a tool that serves both backends, or the host too.
std::optional<Vendor> vendorOf(Tool tool);

/// The role that has the tool's name. Nothing for a library that gpurepro cannot run.
std::optional<Role> roleOf(Tool tool);

/// The last part of a POSIX or Windows path.
llvm::StringRef baseName(llvm::StringRef path);

} // namespace gpurepro
