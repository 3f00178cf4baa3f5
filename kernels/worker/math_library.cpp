#include "kernels/worker/math_library.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

namespace gpurepro::kernels {
namespace {

struct Row {
  StringRef name;
  void *forFloat;
  void *forDouble;
  /// libdevice's names, set only if they differ from C's.
  StringRef nvidiaFloat;
  StringRef nvidiaDouble;
};

template <class Function>
void *address(Function *function) {
  return reinterpret_cast<void *>(function);
}

#define UNARY(...)                                                                                 \
  address(+[](float x) { return __VA_ARGS__; }), address(+[](double x) { return __VA_ARGS__; })
#define BINARY(...)                                                                                \
  address(+[](float x, float y) { return __VA_ARGS__; }),                                          \
      address(+[](double x, double y) { return __VA_ARGS__; })
#define C_UNARY(NAME) {#NAME, UNARY(std::NAME(x))}
#define C_BINARY(NAME) {#NAME, BINARY(std::NAME(x, y))}

const std::vector<Row> &table() {
  // clang-format off
  static const std::vector<Row> rows = {
      C_UNARY(acos), C_UNARY(acosh), C_UNARY(asin), C_UNARY(asinh), C_UNARY(atan), C_UNARY(atanh),
      C_UNARY(cbrt), C_UNARY(ceil), C_UNARY(cos), C_UNARY(cosh), C_UNARY(erf), C_UNARY(erfc),
      C_UNARY(exp), C_UNARY(exp2), C_UNARY(expm1), C_UNARY(fabs), C_UNARY(floor), C_UNARY(lgamma),
      C_UNARY(log), C_UNARY(log10), C_UNARY(log1p), C_UNARY(log2), C_UNARY(rint), C_UNARY(round),
      C_UNARY(sin), C_UNARY(sinh), C_UNARY(sqrt), C_UNARY(tan), C_UNARY(tanh), C_UNARY(trunc),
      C_BINARY(atan2), C_BINARY(copysign), C_BINARY(fmax), C_BINARY(fmin), C_BINARY(fmod),
      C_BINARY(hypot), C_BINARY(nextafter), C_BINARY(pow),
      {"rsqrt", UNARY(1 / std::sqrt(x))},
      {"isfinite", UNARY(int(std::isfinite(x))), "finitef", "isfinited"},
      {"isinf", UNARY(int(std::isinf(x))), "isinff", "isinfd"},
      {"isnan", UNARY(int(std::isnan(x))), "isnanf", "isnand"},
  };
  // clang-format on
  return rows;
}

const Row &rowOf(StringRef name) {
  return *llvm::find_if(table(), [&](const Row &row) { return row.name == name; });
}

} // namespace

std::optional<MathFunction> MathFunction::parse(StringRef symbol) {
  for (const Row &row : table())
    for (unsigned bits : {16, 32, 64}) {
      MathFunction function = {row.name.str(), bits};
      if (symbol == function.symbol(Vendor::Rocm) ||
          (bits != 16 && symbol == function.symbol(Vendor::Cuda)))
        return function;
    }
  return std::nullopt;
}

std::string MathFunction::symbol(Vendor vendor) const {
  if (vendor == Vendor::Rocm)
    return "__ocml_" + name + "_f" + std::to_string(bits);
  StringRef own = bits == 64 ? rowOf(name).nvidiaDouble : rowOf(name).nvidiaFloat;
  return "__nv_" + (!own.empty() ? own.str() : bits == 64 ? name : name + "f");
}

void *MathFunction::hostAddress() const {
  return bits == 64 ? rowOf(name).forDouble : rowOf(name).forFloat;
}

} // namespace gpurepro::kernels
