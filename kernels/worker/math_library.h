// The names of one mathematical function in libdevice and in ROCm's ocml.
#pragma once

#include "backends/toolchain/architecture.h"

namespace gpurepro::kernels {

struct MathFunction {
  std::string name; ///< C's name for the double version: `sin`.
  unsigned bits = 64;

  /// Reads `__nv_sinf` or `__ocml_sin_f32`. Empty for a function that only one vendor has.
  static std::optional<MathFunction> parse(StringRef symbol);
  /// The function's symbol. The CPU uses libdevice's name, which the JIT defines.
  std::string symbol(Vendor vendor) const;
  /// The host's implementation, for 32 or 64 bits.
  void *hostAddress() const;
};

} // namespace gpurepro::kernels
