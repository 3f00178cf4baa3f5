// A kernel that calls one LLVM intrinsic, made from LLVM's own table of signatures.
#pragma once

#include "kernels/worker_spec.h"

namespace gpurepro::kernels {

/// Ask with `workers.call(mlirWorker(), IntrinsicCallRequest{name})`. An intrinsic that the
/// worker's LLVM does not know, or cannot call on loaded values, is `Unavailable`.
struct IntrinsicCallRequest {
  static constexpr const char *operation = "intrinsic-call";
  /// Modules in the syntax of LLVM 15 and later, each with a kernel that loads the arguments and
  /// stores the result. The likeliest is first; the others choose other types for an overloaded
  /// intrinsic, or spell bfloat as i16, as older releases do.
  using Reply = Strings;

  /// `llvm.amdgcn.fdot2.f32.bf16`, with or without `%`, `@` or the suffix of an overload.
  std::string name;

  static void fields(auto &self, auto field) { field("name", self.name); }
};

} // namespace gpurepro::kernels
