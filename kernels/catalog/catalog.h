// TensorFlow's generated kernels, by name. Free of MLIR.
#pragma once

#include "backends/support/problem.h"
#include "backends/support/text.h"
#include "kernels/catalog/op.h"

namespace gpurepro::kernels {

/// One of a kernel's device functions.
struct Form {
  std::string symbol;
  /// The operand that is one value for all elements, if any.
  std::optional<unsigned> scalarOperand;
};

/// An op for one pair of types.
struct Kernel {
  const Op *op = nullptr;
  const Formula *formula = nullptr;
  Element input = Element::I1;
  Element output = Element::I1;
  Mode mode = Mode::Ahead;

  /// `less_ui64_i1`.
  std::string name() const;
  /// `Less_GPU_DT_UINT64_DT_BOOL_kernel`.
  std::string symbol() const;
  /// `less_gpu_less_kernels_gpu_ui64_i1`, from which Bazel's targets and files are named.
  std::string stem() const;
  /// Consecutive elements for each thread.
  unsigned unroll() const;
  std::vector<Element> operands() const;
  /// In TensorFlow's order, and named as its modules are.
  std::vector<Form> forms() const;
};

const std::vector<Kernel> &catalog();

/// From a kernel's name, its Bazel label, one of its files or its symbol, in any release's naming.
/// Also finds types that TensorFlow 2.20 does not build, where the op has a formula for them.
std::optional<Kernel> findKernel(StringRef name);

/// The kernels that any of `patterns` names, as for `findKernel` or as a glob such as `less_*`.
/// A pattern that names none is `BadInput`.
Expected<std::vector<Kernel>> selectKernels(const Strings &patterns);

} // namespace gpurepro::kernels
