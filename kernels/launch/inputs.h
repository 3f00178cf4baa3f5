// The values that a kernel is tried on.
#pragma once

#include "kernels/catalog/catalog.h"

#include <random>

namespace gpurepro {

/// Edge values and seeded random ones, less those for which the kernel's result is undefined.
class InputValues {
public:
  /// `kernel` is the catalog's, where it has this one.
  InputValues(kernels::Element element, const std::optional<kernels::Kernel> &kernel);

  const std::vector<kernels::Scalar> &edges() const { return edgeValues; }
  kernels::Scalar random(std::mt19937_64 &engine) const;
  /// `count` elements in memory. Together, operands 0 and 1 start with every pair of edge values.
  std::string array(size_t count, unsigned operand, std::mt19937_64 &engine) const;

private:
  bool allows(const kernels::Scalar &value) const;

  kernels::Element element;
  /// Complex arithmetic is only compared far from overflow, where implementations part ways.
  bool moderate = false;
  /// Converting a float that does not fit this integer type is undefined.
  std::optional<kernels::Element> mustFit;
  std::vector<kernels::Scalar> edgeValues;
};

} // namespace gpurepro
