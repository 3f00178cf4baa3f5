// The parts that a toolchain may have. Cases name programs by role, never by path.
#pragma once

#include "backends/support/spelling.h"

#include <set>
#include <vector>

namespace gpurepro {

enum class Family { Cuda, Rocm, Llvm, Gcc };
constexpr auto spellings(Family) { return std::array{"cuda", "rocm", "llvm", "gcc"}; }

enum class Stage {
  Driver,
  Preprocess,
  Cudafe,
  Cicc,
  Ptxas,
  Fatbinary,
  Nvlink,
  HostCompile,
  ClangFrontend,
  LlvmOpt,
  LlvmCodegen,
  Lld,
  Bundler,
  Mlir,
  Launch,
};
constexpr auto spellings(Stage) {
  return std::array{"driver",       "preprocess", "cudafe++",     "cicc",           "ptxas",
                    "fatbinary",    "nvlink",     "host-compile", "clang-frontend", "llvm-opt",
                    "llvm-codegen", "lld",        "bundler",      "mlir",           "launch"};
}

enum class Role {
  Nvcc,
  Cudafe,
  Cicc,
  Ptxas,
  Fatbinary,
  Nvlink,
  Cuobjdump,
  Nvrtc,          ///< The shared library.
  Libdevice,      ///< The bitcode file.
  CudaHeaders,    ///< The include folder.
  LibraryHeaders, ///< The folder of the library headers that were fetched for this toolkit.
  Hipcc,
  HipHeaders,      ///< The include folder.
  DeviceLibraries, ///< The folder of ROCm's bitcode.
  Clang,
  Opt,
  Llc,
  Lld,
  Bundler,
  LlvmReduce,
  LlvmLink,
  MlirOpt,
  MlirTranslate,
  HostCompiler, ///< The system's g++, or that of a paired GCC release.
  OwnGenerator, ///< The user's own build of hlo_to_kernel.
  // Carried out by gpurepro itself, from the roles above.
  KernelGenerator,
  KernelCompiler,
  Launcher,
};
constexpr auto spellings(Role) {
  return std::array{"nvcc",
                    "cudafe++",
                    "cicc",
                    "ptxas",
                    "fatbinary",
                    "nvlink",
                    "cuobjdump",
                    "nvrtc",
                    "libdevice",
                    "cuda-headers",
                    "library-headers",
                    "hipcc",
                    "hip-headers",
                    "device-libraries",
                    "clang",
                    "opt",
                    "llc",
                    "lld",
                    "bundler",
                    "llvm-reduce",
                    "llvm-link",
                    "mlir-opt",
                    "mlir-translate",
                    "host-compiler",
                    "own-hlo_to_kernel",
                    "hlo_to_kernel",
                    "kernel-compiler",
                    "launcher"};
}

using Roles = std::set<Role>;

struct RoleFacts {
  Role role;
  Family family;
  /// The stage that a failure of this program is, where it has just one.
  std::optional<Stage> stage;
  /// Where it may lie under a toolchain's root, as shell patterns; the first match wins.
  std::vector<const char *> places;
  /// For a folder, `places` name a file in it: this many levels down.
  unsigned depth = 0;
};

/// A row for each role that a toolchain's folders can fill.
const std::vector<RoleFacts> &roleTable();
/// The family whose program is that stage.
std::optional<Family> familyOfStage(std::optional<Stage> stage);

/// True when one of the roles belongs to that family.
bool usesFamily(const Roles &roles, Family family);

inline bool isHeaders(Role role) { return role == Role::CudaHeaders || role == Role::HipHeaders; }

/// Null for a role that no folder fills.
const RoleFacts *factsOf(Role role);

} // namespace gpurepro
