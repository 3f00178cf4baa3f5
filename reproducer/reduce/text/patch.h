// Edits of text. The Clang worker makes them too, so this header needs no library.
#pragma once

#include <string>
#include <vector>

namespace gpurepro {

/// Replaces the bytes from `begin` up to `end`.
struct Patch {
  size_t begin = 0;
  size_t end = 0;
  std::string text;

  bool operator==(const Patch &) const = default;
  static void fields(auto &self, auto field) {
    field("b", self.begin);
    field("e", self.end);
    field("t", self.text);
  }
};

/// Patches that only make sense together.
using Edit = std::vector<Patch>;

} // namespace gpurepro
