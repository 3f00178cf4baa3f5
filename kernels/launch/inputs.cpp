#include "kernels/launch/inputs.h"

#include <cmath>

namespace gpurepro {
namespace {

using namespace kernels;

Scalar rounded(Element element, const Scalar &value) {
  return loadElement(element, bytesOf(element, value), 0);
}

Scalar fromBits(Element element, uint64_t bits) {
  return loadElement(element, {reinterpret_cast<const char *>(&bits), sizeof bits}, 0);
}

std::vector<Scalar> integerEdges(Element element) {
  uint64_t bits = 8 * factsOf(element).bytes;
  uint64_t top = uint64_t{1} << (bits - 1);
  std::vector<Scalar> edges;
  for (uint64_t value : std::initializer_list<uint64_t>{0, 1, 2, 3, 7, bits - 1, bits, top - 2,
                                                        top - 1, top, top + 1, top + top / 2,
                                                        -uint64_t{7}, -uint64_t{2}, -uint64_t{1}})
    edges.push_back(fromBits(element, value));
  return edges;
}

std::vector<Scalar> floatEdges(Element element) {
  std::vector<Scalar> edges = {0.0, -0.0, 1.0,  -1.0,  0.5,    -0.5,     1.5,       2.5,
                               2.0, -3.0, 1e-3, 100.0, -20.25, HUGE_VAL, -HUGE_VAL, double{NAN}};
  auto bitsOf = [&](double value) {
    uint64_t bits = 0;
    bytesOf(element, value).copy(reinterpret_cast<char *>(&bits), sizeof bits);
    return bits;
  };
  uint64_t infinity = bitsOf(HUGE_VAL);
  // The largest numbers, the smallest subnormal and normal ones, and the one after 1.
  for (uint64_t bits : {infinity - 1, bitsOf(-HUGE_VAL) - 1, uint64_t{1}, bitsOf(-0.0) + 1,
                        infinity & -infinity, bitsOf(1.0) + 1})
    edges.push_back(fromBits(element, bits));
  return edges;
}

std::vector<Scalar> complexEdges() {
  using Number = std::complex<double>;
  return {Number(0, 0),         Number(-0.0, -0.0),  Number(1, 0),     Number(-1, 0),
          Number(0, 1),         Number(0, -1),       Number(0.5, 0.5), Number(-2.5, 3),
          Number(1, -1),        Number(HUGE_VAL, 1), Number(1, NAN),   Number(-HUGE_VAL, HUGE_VAL),
          Number(1e30, -1e-30), Number(1e-40, 0)};
}

/// The standard's distributions differ between libraries, and a prepared folder may be read back
/// by another build.
double uniform(std::mt19937_64 &engine, double reach) {
  return (std::ldexp(static_cast<double>(engine() >> 11), -52) - 1) * reach;
}

} // namespace

InputValues::InputValues(Element element, const std::optional<Kernel> &kernel) : element(element) {
  moderate = isOneOf(element, Complexes) && (!kernel || kernel->formula->tolerance.ulps > 0);
  if (kernel && isOneOf(element, Floats | Complexes) && isOneOf(kernel->output, Integers))
    mustFit = kernel->output;
  std::vector<Scalar> all = isOneOf(element, Bools)      ? std::vector<Scalar>{0.0, 1.0}
                            : isOneOf(element, Integers) ? integerEdges(element)
                            : isOneOf(element, Floats)   ? floatEdges(element)
                                                         : complexEdges();
  for (const Scalar &value : all)
    if (allows(rounded(element, value)))
      edgeValues.push_back(rounded(element, value));
}

bool InputValues::allows(const Scalar &value) const {
  auto number = fromScalar<std::complex<double>>(value);
  if (moderate)
    return number == 0.0 || (std::abs(number) > 1e-3 && std::abs(number) < 8);
  if (!mustFit)
    return true;
  bool isSigned = isOneOf(*mustFit, Signed);
  double limit = std::ldexp(1.0, 8 * static_cast<int>(factsOf(*mustFit).bytes) - isSigned);
  return number.real() < limit && std::trunc(number.real()) >= (isSigned ? -limit : 0);
}

Scalar InputValues::random(std::mt19937_64 &engine) const {
  for (;;) {
    uint64_t style = engine() % 3;
    Scalar value;
    if (isOneOf(element, Bools))
      value = engine() % 2;
    else if (isOneOf(element, Complexes))
      value = std::complex<double>{uniform(engine, 4), uniform(engine, 4)};
    else if (style == 0)
      value = fromBits(element, engine());
    else if (isOneOf(element, Integers))
      value = style == 1 ? engine() >> 32 : engine() % 81 - 40;
    else
      value = uniform(engine, style == 1 ? 1 : 20);
    if (value = rounded(element, value); allows(value))
      return value;
  }
}

std::string InputValues::array(size_t count, unsigned operand, std::mt19937_64 &engine) const {
  size_t kinds = edgeValues.size();
  std::string bytes;
  for (size_t index = 0; index < count; ++index)
    bytes += bytesOf(element, index < kinds * kinds
                                  ? edgeValues[(index + index / kinds * operand) % kinds]
                                  : random(engine));
  return bytes;
}

} // namespace gpurepro
