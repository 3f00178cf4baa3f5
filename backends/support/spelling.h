// The names of enumerators. An enum opts in with an overload of `spellings` that lists them in
// order: `constexpr auto spellings(Colour) { return std::array{"red", "green"}; }`.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <array>
#include <optional>
#include <string>

namespace gpurepro {

template <class Enum>
concept Spelled = requires { spellings(Enum{}); };

template <Spelled Enum>
std::string spell(Enum value) {
  return spellings(value)[static_cast<size_t>(value)];
}

template <Spelled Enum>
std::optional<Enum> parseEnum(llvm::StringRef name) {
  constexpr auto names = spellings(Enum{});
  for (size_t index = 0; index < names.size(); ++index)
    if (name == names[index])
      return static_cast<Enum>(index);
  return std::nullopt;
}

} // namespace gpurepro
