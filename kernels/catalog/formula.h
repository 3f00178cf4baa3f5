// Makes a Formula of one C++ expression, which is both compiled here and kept as text for the
// CUDA and HIP source. For the table of ops only.
#pragma once

#include "kernels/catalog/op.h"

#include <cmath>

namespace gpurepro::kernels {

// CUDA and HIP declare these functions globally, with overloads for float.
using std::acos, std::acosh, std::asin, std::asinh, std::atan, std::atan2, std::atanh, std::ceil,
    std::copysign, std::cos, std::cosh, std::erf, std::erfc, std::exp, std::expm1, std::fabs,
    std::floor, std::fmod, std::isfinite, std::isinf, std::log, std::log1p, std::nextafter,
    std::pow, std::rint, std::sin, std::sinh, std::sqrt, std::tan, std::tanh, std::trunc;

template <class T>
using Complex = std::complex<T>;

template <class T>
Complex<T> log1p(Complex<T> x) {
  return log(T(1) + x);
}

/// C's lgamma writes a global, and references are computed on several threads.
inline double lgamma(double x) {
  int sign = 0;
  return ::lgamma_r(x, &sign);
}

template <unsigned Inputs, class Expression>
Scalar evaluateFormula(Element input, const std::array<Scalar, 3> &operands) {
  return visitElement(input, [&]<Element Which>() -> Scalar {
    if constexpr (isOneOf(Which, Inputs)) {
      using S = HostType<Which>;
      using T = std::conditional_t<Which == Element::F16, float, S>;
      using U = std::conditional_t<sizeof(S) == 8, uint64_t, uint32_t>;
      return toScalar(Expression{}.template operator()<S, T, U, 8 * sizeof(S)>(
          fromScalar<T>(operands[0]), fromScalar<T>(operands[1]), fromScalar<T>(operands[2])));
    }
    return {};
  });
}

template <unsigned Inputs, class Expression>
Formula makeFormula(Tolerance tolerance, Body body, const char *text, Expression) {
  return {Inputs, body, text, evaluateFormula<Inputs, Expression>, tolerance};
}

} // namespace gpurepro::kernels

#define GPUREPRO_TEXT(...) #__VA_ARGS__
#define FORMULA(INPUTS, TOLERANCE, BODY, ...)                                                      \
  makeFormula<(INPUTS)>(                                                                           \
      TOLERANCE, BODY, GPUREPRO_TEXT(__VA_ARGS__),                                                 \
      []<class S, class T, class U, unsigned bits>([[maybe_unused]] T x, [[maybe_unused]] T y,     \
                                                   [[maybe_unused]] T z) { return __VA_ARGS__; })
