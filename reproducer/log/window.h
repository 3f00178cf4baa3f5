// The unwrapped lines around the one being read, by their index in the log.
#pragma once

#include "reproducer/log/block.h"

#include <algorithm>

namespace gpurepro {

/// The half-open range of line indices [begin, end).
struct Span {
  size_t begin = 0;
  size_t end = 0;

  bool contains(size_t index) const { return begin <= index && index < end; }
};

class Window {
public:
  /// Appends a block, and returns the indices of its lines.
  Span push(std::unique_ptr<Block> block) {
    Span span{past, past + block->lines.size()};
    parts.push_back({std::move(block), span});
    past = span.end;
    return span;
  }
  void dropOldest() { parts.pop_front(); }
  size_t blocks() const { return parts.size(); }
  Span oldest() const { return parts.front().span; }
  Span span() const { return {parts.empty() ? past : oldest().begin, past}; }

  /// Returns an empty line for an index outside the window.
  Line line(size_t index) const {
    auto part =
        std::ranges::upper_bound(parts, index, {}, [](const Part &it) { return it.span.end; });
    if (part == parts.end() || index < part->span.begin)
      return {};
    return part->block->lines[index - part->span.begin];
  }
  StringRef operator[](size_t index) const { return line(index).text; }

private:
  struct Part {
    std::unique_ptr<Block> block;
    Span span;
  };
  std::deque<Part> parts;
  size_t past = 0;
};

} // namespace gpurepro
