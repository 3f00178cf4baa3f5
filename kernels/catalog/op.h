// One row of the catalog: an element-wise TensorFlow op.
#pragma once

#include "kernels/catalog/element.h"

#include <vector>

namespace gpurepro::kernels {

/// How far a floating-point result may lie from the reference.
struct Tolerance {
  unsigned ulps = 0;
  /// Smaller results use this value's ULP, to allow for cancellation in a sum.
  double floor = 0;
};

/// MLIR statements, separated by `;`, over the operands %x, %y and %z. The value that the last
/// one starts with is the result. $T is the element type, $P a complex type's part, and $I the
/// integer as wide as $T. A statement with no type gets `: $T`. %zero, %one, %minusOne and %bits
/// are defined where used.
struct Body {
  const char *text = nullptr;
  std::string (*write)(Element input, Element output) = nullptr;

  Body(const char *text) : text(text) {}
  Body(std::string (*write)(Element, Element)) : write(write) {}
};

/// What an op computes, for some kinds of input.
struct Formula {
  unsigned inputs;
  Body body;
  /// C++ over x, y and z, which have type T. S is the type in memory, which for f16 is not T; U is
  /// an unsigned type whose arithmetic wraps; `bits` is the width of S.
  const char *expression;
  /// The same expression, compiled for the host.
  Scalar (*evaluate)(Element input, const std::array<Scalar, 3> &operands);
  Tolerance tolerance;
  unsigned outputs = Everything;
};

enum class Operands {
  One,
  Two,       ///< Either may be a scalar.
  TwoArrays, ///< Both operands have the same shape.
  ConditionAndTwo,
};

enum class Result { Same, Bool, Part, Complex, Any };

enum class Unroll { None, Twice, Four, FourUnlessComplex, SixteenBytes };

/// When TensorFlow compiles a kernel.
enum class Mode {
  Ahead,
  AheadAndJit, ///< At build time, and again at run time for tensors past 2^31 elements.
  Jit,
};
constexpr auto spellings(Mode) { return std::array{"ahead", "ahead+jit", "jit"}; }

struct Op {
  const char *name;
  Operands operands;
  /// The input types for each Mode. F, C, S and U stand for all floating-point, complex, signed and
  /// unsigned types.
  std::array<const char *, 3> types;
  unsigned tile;
  Unroll unroll;
  std::vector<Formula> formulas;
  Result result = Result::Same;
};

const std::vector<Op> &opTable();

/// Bodies that are too long for a table row, or that depend on the types.
std::string castBody(Element input, Element output);
std::string lgammaBody(Element input, Element output);
std::string softplusBody(Element input, Element output);

} // namespace gpurepro::kernels
