#include "kernels/catalog/element.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

#include <cstring>

namespace gpurepro::kernels {

Scalar loadElement(Element element, llvm::StringRef array, size_t index) {
  // A kernel under test may leave any byte where a bool belongs.
  return visitElement(element == Element::I1 ? Element::UI8 : element, [&]<Element Which>() {
    HostType<Which> value;
    std::memcpy(&value, array.data() + index * sizeof value, sizeof value);
    return toScalar(value);
  });
}

std::string bytesOf(Element element, const Scalar &value) {
  return visitElement(element, [&]<Element Which>() {
    auto converted = fromScalar<HostType<Which>>(value);
    return std::string(reinterpret_cast<const char *>(&converted), sizeof converted);
  });
}

std::string printScalar(const Scalar &value) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  std::visit(
      [&]<class T>(T held) {
        if constexpr (isComplex<T>)
          stream << llvm::format("%.17g%+.17gi", held.real(), held.imag());
        else if constexpr (std::is_integral_v<T>)
          stream << held;
        else
          stream << llvm::format("%.17g", held);
      },
      value);
  return text;
}

} // namespace gpurepro::kernels
