#include "kernels/catalog/sources.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace gpurepro::kernels {
namespace {

/// CUDA's and HIP's complex types have no common interface, so the source defines its own.
constexpr const char *complexType = R"(
#ifndef KERNEL_COMPLEX
#define KERNEL_COMPLEX
template <class P> struct Complex {
  P re, im;
  __device__ Complex(P re = 0, P im = 0) : re(re), im(im) {}
  template <class Q> __device__ explicit Complex(Complex<Q> x) : re(x.re), im(x.im) {}
};
#define FUNCTION template <class P, class C = Complex<P>> __device__
FUNCTION P real(Complex<P> x) { return x.re; }
FUNCTION P imag(Complex<P> x) { return x.im; }
FUNCTION P abs(Complex<P> x) { return hypot(x.re, x.im); }
FUNCTION P arg(Complex<P> x) { return atan2(x.im, x.re); }
FUNCTION C conj(Complex<P> x) { return C(x.re, -x.im); }
FUNCTION bool operator==(Complex<P> x, Complex<P> y) { return x.re == y.re && x.im == y.im; }
FUNCTION bool operator!=(Complex<P> x, Complex<P> y) { return !(x == y); }
FUNCTION C operator-(Complex<P> x) { return C(-x.re, -x.im); }
FUNCTION C operator+(Complex<P> x, Complex<P> y) { return C(x.re + y.re, x.im + y.im); }
FUNCTION C operator-(Complex<P> x, Complex<P> y) { return C(x.re - y.re, x.im - y.im); }
FUNCTION C operator*(Complex<P> x, Complex<P> y) {
  return C(x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re);
}
FUNCTION C operator/(Complex<P> x, Complex<P> y) {
  P size = abs(y);
  C turned = x * C(y.re / size, -y.im / size);
  return C(turned.re / size, turned.im / size);
}
FUNCTION C exp(Complex<P> x) { return C(exp(x.re) * cos(x.im), exp(x.re) * sin(x.im)); }
FUNCTION C log(Complex<P> x) { return C(log(abs(x)), arg(x)); }
FUNCTION C log1p(Complex<P> x) { return log(C(1 + x.re, x.im)); }
FUNCTION C sin(Complex<P> x) { return C(sin(x.re) * cosh(x.im), cos(x.re) * sinh(x.im)); }
FUNCTION C cos(Complex<P> x) { return C(cos(x.re) * cosh(x.im), -sin(x.re) * sinh(x.im)); }
FUNCTION C tan(Complex<P> x) { return sin(x) / cos(x); }
FUNCTION C sinh(Complex<P> x) { return C(sinh(x.re) * cos(x.im), cosh(x.re) * sin(x.im)); }
FUNCTION C cosh(Complex<P> x) { return C(cosh(x.re) * cos(x.im), sinh(x.re) * sin(x.im)); }
#undef FUNCTION
#endif
)";

std::string prelude(const Kernel &kernel, Vendor vendor) {
  std::string text = vendor == Vendor::Rocm ? "#include <hip/hip_runtime.h>\n" : "";
  if (kernel.input == Element::F16 || kernel.output == Element::F16)
    text += vendor == Vendor::Rocm ? "#include <hip/hip_fp16.h>\n" : "#include <cuda_fp16.h>\n";
  if (isOneOf(kernel.input, Complexes) || isOneOf(kernel.output, Complexes))
    text += complexType;
  return text;
}

/// Declares the names that the kernel's expression uses: S, T, R, and if needed U and `bits`.
std::string declarations(const Kernel &kernel) {
  ElementFacts input = factsOf(kernel.input);
  StringRef expression = kernel.formula->expression;
  std::string text = llvm::formatv("using S = {0}; // In memory.\nusing T = {1}; // In registers.\n"
                                   "using R = {2};\n",
                                   input.device, kernel.input == Element::F16 ? "float" : "S",
                                   factsOf(kernel.output).device);
  if (expression.contains('U'))
    text += input.bytes == 8 ? "using U = unsigned long long;\n" : "using U = unsigned;\n";
  if (expression.contains("bits"))
    text += llvm::formatv("constexpr unsigned bits = {0};\n", 8 * input.bytes);
  return text;
}

std::string function(const Kernel &kernel, const Form &form) {
  std::string parameters;
  std::string arguments;
  std::vector<Element> operands = kernel.operands();
  for (auto [index, element] : llvm::enumerate(operands)) {
    parameters +=
        llvm::formatv("const {0} *{1}, ", element == kernel.input ? "S" : "bool", "xyz"[index]);
    arguments += llvm::formatv("{0}T({1}[{2}])", index == 0 ? "" : ", ", "xyz"[index],
                               form.scalarOperand == index ? "0" : "i");
  }
  return llvm::formatv(R"(
extern "C" __global__ void __launch_bounds__({0})
{1}(int n, {2}R *out) {{
  int first = (blockIdx.x * {0} + threadIdx.x) * {3};
  for (int i = first; i < first + {3}; ++i)
    if (i < n)
      out[i] = apply({4});
}
)",
                       kernel.op->tile, form.symbol, parameters, kernel.unroll(), arguments);
}

} // namespace

std::string deviceSource(const Kernel &kernel, Vendor vendor) {
  constexpr std::array parameters = {"T x", "T x, T y", "T x, T y, T z"};
  std::string text = llvm::formatv(
      "// {0}: launch ceil(n / {1}) blocks of {2} threads.\n{3}\nnamespace {0} {{\n\n{4}\n"
      "__device__ R apply({5}) {{ return R({6}); }\n",
      kernel.name(), kernel.op->tile * kernel.unroll(), kernel.op->tile, prelude(kernel, vendor),
      declarations(kernel), parameters[kernel.operands().size() - 1], kernel.formula->expression);
  for (const Form &form : kernel.forms())
    text += function(kernel, form);
  return text + "\n} // namespace " + kernel.name() + "\n";
}

} // namespace gpurepro::kernels
