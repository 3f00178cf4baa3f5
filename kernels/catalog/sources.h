// A catalog kernel as text.
#pragma once

#include "backends/toolchain/architecture.h"
#include "kernels/catalog/catalog.h"

namespace gpurepro::kernels {

/// One gpu.module with all the kernels' forms, over the arith, math and complex dialects. Lowered,
/// each function takes TensorFlow's arguments: the count, then each operand's memref and the
/// result's.
std::string mlirSource(const std::vector<Kernel> &kernels);
/// A gpu.module with one form only, as TensorFlow generates it.
std::string mlirSource(const Kernel &kernel, const Form &form);

/// Stand-alone CUDA or HIP. The sources of several kernels can be joined into one file.
std::string deviceSource(const Kernel &kernel, Vendor vendor);

/// The function attribute that holds `Kernel::unroll`.
constexpr const char *unrollAttribute = "gpurepro.unroll";

} // namespace gpurepro::kernels
