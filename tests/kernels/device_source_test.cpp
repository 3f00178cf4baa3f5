// The CUDA and HIP source has a complex type of its own, which no GPU is here to check.
#include "kernels/catalog/sources.h"
#include "tests/kernels/catalog_support.h"

#include "llvm/Support/FormatVariadic.h"

#include <sstream>

namespace gpurepro::test {
namespace {

using namespace kernels;
using DeviceSource = FolderTest;

constexpr const char *hostStandIns = R"(#include <math.h>
#include <stdio.h>
#define __device__
#define __global__
#define __launch_bounds__(threads)
struct { int x; } blockIdx, threadIdx;
template <class T> void print(T value) { printf("%.17g 0\n", double(value)); }
)";

TEST_F(DeviceSource, ComplexKernelsAgreeWithTheReferenceOnTheHost) {
  std::vector<Kernel> kernels = must(selectKernels({"*_c128_c128", "*_c128_f64", "*_c128_i1"}));
  std::erase_if(kernels, [](const Kernel &kernel) { return kernel.operands().size() > 2; });
  std::string source = hostStandIns;
  std::string calls;
  for (const Kernel &kernel : kernels) {
    source += deviceSource(kernel, Vendor::Cuda);
    calls += llvm::formatv("print({0}::apply({{0.75, -1.5}{1}));\n", kernel.name(),
                           kernel.operands().size() == 2 ? ", {-2, 0.25}" : "");
  }
  write("host.cpp",
        source + R"(void print(Complex<double> z) { printf("%.17g %.17g\n", z.re, z.im); })" +
            "\nint main() {\n" + calls + "}\n");
  Ran built = run({"c++", "host.cpp", "-o", "host"});
  ASSERT_EQ(built.status, 0) << built.err;
  std::istringstream printed(run({"./host"}).out);
  using Number = std::complex<double>;
  for (const Kernel &kernel : kernels) {
    double real = 0;
    double imaginary = 0;
    ASSERT_TRUE(printed >> real >> imaginary);
    Scalar expected =
        kernel.formula->evaluate(kernel.input, {Number(0.75, -1.5), Number(-2, 0.25)});
    expected = loadElement(kernel.output, bytesOf(kernel.output, expected), 0);
    EXPECT_LT(std::abs(Number(real, imaginary) - fromScalar<Number>(expected)), 1e-14)
        << kernel.name();
  }
}

} // namespace
} // namespace gpurepro::test
