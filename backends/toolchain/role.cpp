#include "backends/toolchain/role.h"

#include <algorithm>

namespace gpurepro {

const std::vector<RoleFacts> &roleTable() {
  using enum Role;
  constexpr Family cuda = Family::Cuda, rocm = Family::Rocm, llvm = Family::Llvm;
  static const std::vector<RoleFacts> table = {
      {Nvcc, cuda, {}, {"bin/nvcc"}},
      {Cudafe, cuda, Stage::Cudafe, {"bin/cudafe++"}},
      {Cicc, cuda, Stage::Cicc, {"nvvm/bin/cicc", "lib/nvidia-cuda-toolkit/bin/cicc"}},
      {Ptxas, cuda, Stage::Ptxas, {"bin/ptxas"}},
      {Fatbinary, cuda, Stage::Fatbinary, {"bin/fatbinary"}},
      {Nvlink, cuda, Stage::Nvlink, {"bin/nvlink"}},
      {Cuobjdump, cuda, {}, {"bin/cuobjdump"}},
      {Nvrtc, cuda, {}, {"lib/libnvrtc.so.1?", "lib64/libnvrtc.so.1?"}},
      {Libdevice,
       cuda,
       {},
       {"nvvm/libdevice/libdevice.10.bc", "lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc"}},
      {CudaHeaders, cuda, {}, {"targets/*/include/cuda_runtime.h", "include/cuda_runtime.h"}, 1},
      {LibraryHeaders, cuda, {}, {"library-headers/.*cu*"}, 1},
      {HostCompiler, Family::Gcc, {}, {"bin/g++", "bin/*-conda-linux-gnu-g++"}},
      {Hipcc, rocm, {}, {"bin/hipcc"}},
      {HipHeaders, rocm, {}, {"include/hip/hip_version.h"}, 2},
      {DeviceLibraries,
       rocm,
       {},
       {"amdgcn/bitcode/ocml.bc", "lib/amdgcn/bitcode/ocml.bc",
        "lib/*-linux-gnu/amdgcn/bitcode/ocml.bc",
        "lib64/rocm/llvm/lib/clang/*/amdgcn/bitcode/ocml.bc"},
       1},
      {Clang, llvm, {}, {"bin/clang++"}},
      {Opt, llvm, Stage::LlvmOpt, {"bin/opt"}},
      {Llc, llvm, Stage::LlvmCodegen, {"bin/llc"}},
      {Lld, llvm, Stage::Lld, {"bin/ld.lld"}},
      {Bundler, llvm, Stage::Bundler, {"bin/clang-offload-bundler"}},
      {LlvmReduce, llvm, {}, {"bin/llvm-reduce"}},
      {LlvmLink, llvm, Stage::LlvmOpt, {"bin/llvm-link"}},
      {MlirOpt, llvm, Stage::Mlir, {"bin/mlir-opt"}},
      {MlirTranslate, llvm, Stage::Mlir, {"bin/mlir-translate"}},
  };
  return table;
}

std::optional<Family> familyOfStage(std::optional<Stage> stage) {
  for (const RoleFacts &row : roleTable())
    if (stage && row.stage == stage)
      return row.family;
  return std::nullopt;
}

bool usesFamily(const Roles &roles, Family family) {
  return std::ranges::any_of(
      roles, [&](Role role) { return factsOf(role) && factsOf(role)->family == family; });
}

const RoleFacts *factsOf(Role role) {
  for (const RoleFacts &row : roleTable())
    if (row.role == role)
      return &row;
  return nullptr;
}

} // namespace gpurepro
