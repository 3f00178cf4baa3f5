// The names of one mathematical function in libdevice and in ROCm's ocml.
#pragma once

#include "kernels/architecture.h"

namespace gpurepro::kernels {

struct MathFunction {
  std::string name; ///< As in C, for double: `sin`.
  unsigned bits = 64;

  /// Reads `__nv_sinf` or `__ocml_sin_f32`. Empty for a function that only one vendor has.
  static std::optional<MathFunction> parse(StringRef symbol);
  /// For the CPU it is libdevice's name too, which the JIT supplies.
  std::string symbol(Platform platform) const;
  /// The host's implementation, for 32 or 64 bits.
  void *hostAddress() const;
};

} // namespace gpurepro::kernels
