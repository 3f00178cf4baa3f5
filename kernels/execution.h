// Requests for running a gpu.module: inspect its kernels' arguments, or run them on the CPU.
#pragma once

#include "kernels/catalog/element.h"
#include "kernels/worker_spec.h"

namespace gpurepro::kernels {

/// A memref among a kernel's arguments.
struct Buffer {
  bool isScalar = false;
  /// The type that the kernel loads or stores (integers as signed); empty for an unused buffer.
  std::optional<Element> element;

  static void fields(auto &self, auto field) {
    field("is_scalar", self.isScalar);
    field("element", self.element);
  }
};

/// A kernel with TensorFlow's arguments: the number of elements, then for each memref two pointers,
/// an offset, and for an array a size and a stride.
struct Interface {
  std::string symbol;
  unsigned indexBits = 32;
  std::vector<Buffer> buffers; ///< The operands, then the result.
  unsigned block = 0;          ///< The block size, or 0 if the module does not give one.
  unsigned unroll = 1;

  static void fields(auto &self, auto field) {
    field("symbol", self.symbol);
    field("index_bits", self.indexBits);
    field("buffers", self.buffers);
    field("block", self.block);
    field("unroll", self.unroll);
  }
};

/// A kernel with other arguments is `Unavailable`.
struct InspectRequest {
  static constexpr const char *operation = "inspect";
  using Reply = std::vector<Interface>;

  std::string mlir;
  std::string arch; ///< The width of an index depends on the vendor.

  static void fields(auto &self, auto field) {
    field("mlir", self.mlir);
    field("arch", self.arch);
  }
};

/// Runs a plan (backends/launchers/plan.h) through LLVM's JIT, one thread after another, with the
/// host's math library. This runs the module's code: give it a worker of its own.
struct RunOnCpuRequest {
  static constexpr const char *operation = "run-on-cpu";
  using Reply = std::string; ///< The output buffer, in Base64.

  std::string mlir;
  std::string arch;
  std::string plan;
  std::string inputs; ///< In Base64.

  static void fields(auto &self, auto field) {
    field("mlir", self.mlir);
    field("arch", self.arch);
    field("plan", self.plan);
    field("inputs", self.inputs);
  }
};

} // namespace gpurepro::kernels
