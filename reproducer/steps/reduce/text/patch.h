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

/// Patches that must be applied together.
using Edit = std::vector<Patch>;

/// Applies the patches. If two overlap, the earlier wins; at the same start, the longer wins.
std::string patched(llvm::StringRef text, Edit patches);

} // namespace gpurepro::reducer
