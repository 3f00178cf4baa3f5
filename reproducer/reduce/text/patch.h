#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace gpurepro::reducer {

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

/// Of patches that overlap, the one that begins first wins, and then the longer one.
std::string patched(llvm::StringRef text, Edit patches);

} // namespace gpurepro::reducer
