// The element types of TensorFlow's generated kernels, and values of them on the host.
#pragma once

#include "backends/support/spelling.h"

#include <complex>
#include <variant>

namespace gpurepro::kernels {

enum class Element { I1, I8, I16, I32, I64, UI8, UI16, UI32, UI64, F16, F32, F64, C64, C128 };
constexpr auto spellings(Element) {
  return std::array{"i1",   "i8",   "i16", "i32", "i64", "ui8", "ui16",
                    "ui32", "ui64", "f16", "f32", "f64", "c64", "c128"};
}

/// Sets of element types, as bits.
enum Kinds : unsigned {
  Bools = 1,
  Signed = 2,
  Unsigned = 4,
  Floats = 8,
  Complexes = 16,
  Integers = Signed | Unsigned,
  Reals = Bools | Integers | Floats,
  Everything = Reals | Complexes,
};

struct ElementFacts {
  Kinds kind;
  unsigned bytes;
  const char *mlir;
  const char *device; ///< The type's name in CUDA and HIP.
  const char *tensorflow;
  Element part; ///< A complex type's component type; otherwise the type itself.
};

constexpr ElementFacts factsOf(Element element) {
  using enum Element;
  return std::array<ElementFacts, 14>{{
      {Bools, 1, "i1", "bool", "DT_BOOL", I1},
      {Signed, 1, "i8", "signed char", "DT_INT8", I8},
      {Signed, 2, "i16", "short", "DT_INT16", I16},
      {Signed, 4, "i32", "int", "DT_INT32", I32},
      {Signed, 8, "i64", "long long", "DT_INT64", I64},
      {Unsigned, 1, "i8", "unsigned char", "DT_UINT8", UI8},
      {Unsigned, 2, "i16", "unsigned short", "DT_UINT16", UI16},
      {Unsigned, 4, "i32", "unsigned", "DT_UINT32", UI32},
      {Unsigned, 8, "i64", "unsigned long long", "DT_UINT64", UI64},
      {Floats, 2, "f16", "__half", "DT_HALF", F16},
      {Floats, 4, "f32", "float", "DT_FLOAT", F32},
      {Floats, 8, "f64", "double", "DT_DOUBLE", F64},
      {Complexes, 8, "complex<f32>", "Complex<float>", "DT_COMPLEX64", F32},
      {Complexes, 16, "complex<f64>", "Complex<double>", "DT_COMPLEX128", F64},
  }}[static_cast<size_t>(element)];
}

constexpr bool isOneOf(Element element, unsigned kinds) { return factsOf(element).kind & kinds; }

template <Element Which>
using HostType = std::tuple_element_t<
    static_cast<size_t>(Which),
    std::tuple<bool, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t,
               _Float16, float, double, std::complex<float>, std::complex<double>>>;

/// Calls `visitor.operator()<element>()`.
template <size_t Index = 0>
auto visitElement(Element element, auto visitor) {
  if constexpr (Index + 1 < spellings(Element{}).size())
    if (element != static_cast<Element>(Index))
      return visitElement<Index + 1>(element, visitor);
  return visitor.template operator()<static_cast<Element>(Index)>();
}

/// Holds a value of any element type exactly.
using Scalar = std::variant<int64_t, uint64_t, double, std::complex<double>>;

template <class T>
constexpr bool isComplex = requires(T value) { value.imag(); };

template <class T>
Scalar toScalar(T value) {
  if constexpr (isComplex<T>)
    return std::complex<double>(value);
  else if constexpr (std::is_unsigned_v<T>)
    return static_cast<uint64_t>(value);
  else if constexpr (std::is_integral_v<T>)
    return static_cast<int64_t>(value);
  else
    return static_cast<double>(value);
}

/// Converts by C++'s rules. A complex value converted to a real type gives its real part.
template <class T>
T fromScalar(const Scalar &scalar) {
  return std::visit(
      []<class From>(From value) {
        if constexpr (isComplex<From> && !isComplex<T>)
          return static_cast<T>(value.real());
        else
          return static_cast<T>(value);
      },
      scalar);
}

/// Element `index` of an array in memory.
Scalar loadElement(Element element, llvm::StringRef array, size_t index);
/// The bytes in memory of `value` converted to `element`.
std::string bytesOf(Element element, const Scalar &value);
/// Prints enough digits to distinguish any two values.
std::string printScalar(const Scalar &value);

} // namespace gpurepro::kernels
