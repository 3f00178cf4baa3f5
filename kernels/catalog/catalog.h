// TensorFlow's generated kernels, by name. Free of MLIR.
#pragma once

#include "backends/support/problem.h"
#include "backends/support/text.h"
#include "kernels/catalog/op.h"

namespace gpurepro::kernels {

/// One of a kernel's device functions.
struct Form {
  std::string symbol;
  /// The operand that is a scalar, broadcast to all elements, if any.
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
  /// The number of consecutive elements that each thread handles.
  unsigned unroll() const;
  std::vector<Element> operands() const;
  /// The kernel's device functions, with TensorFlow's order and module names.
  std::vector<Form> forms() const;
};

const std::vector<Kernel> &catalog();

/// Finds a kernel by its name, Bazel label, file or symbol, in any release's naming scheme. Also
/// finds types that TensorFlow 2.20 does not build, if the op has a formula for them.
std::optional<Kernel> findKernel(StringRef name);

/// The kernels that any of `patterns` names, as for `findKernel` or as a glob such as `less_*`.
/// A pattern that names none is `BadInput`.
Expected<std::vector<Kernel>> selectKernels(const Strings &patterns);

} // namespace gpurepro::kernels
