// Comma-separated lists and C++'s angle brackets, on tokens alone.
#pragma once

#include "reproducer/steps/reduce/text/patch.h"
#include "reproducer/steps/reduce/text/tokens.h"

#include <optional>

namespace gpurepro::reducer {

/// The half-open range of token indices [first, end).
struct Run {
  size_t first = 0;
  size_t end = 0;

  bool contains(size_t index) const { return first <= index && index < end; }
};

Patch replacing(const Tokens &tokens, Run run, std::string text = "");

/// The `>` that closes the `<` at `open`, if the pair looks like a template argument list.
std::optional<size_t> closingAngle(const Tokens &tokens, size_t open);

std::vector<Run> itemsBetween(const Tokens &tokens, size_t open, size_t close);

/// Removes an item and one of the commas beside it.
Patch itemRemoval(const Tokens &tokens, const std::vector<Run> &items, size_t index);

} // namespace gpurepro::reducer
