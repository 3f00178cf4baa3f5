// A log is read in blocks of whole lines. A block is large enough to show how its text was wrapped,
// and small enough to stay in the processor's cache.
#pragma once

#include "backends/support/text.h"

#include <deque>
#include <memory>

namespace gpurepro {

struct Line {
  StringRef text;
  uint64_t number : 63 = 0; ///< In the user's file, from 1.
  /// Set if the line was split from a flattened line, so that it is not split again.
  uint64_t cut : 1 = false;
};

class Block {
public:
  Block(std::string text, uint64_t firstNumber);
  Block(const Block &) = delete;

  /// Stores `text` for the lifetime of the block, and returns a view of it.
  StringRef keep(std::string text) { return texts.emplace_back(std::move(text)); }
  /// Returns false only if no line has `letter`. Much faster than searching each line.
  bool mayContain(char letter) const;
  /// True for a short paste, where slow searches that rarely succeed are affordable.
  bool isShort() const;
  /// The text as it was in the file.
  StringRef raw() const { return texts.front(); }

  std::vector<Line> lines;
  uint64_t nextNumber;

private:
  std::deque<std::string> texts;
};

/// Cuts a stream of text into blocks.
class BlockCutter {
public:
  /// Takes as much of `text` as fits, and returns a block once it is full.
  std::unique_ptr<Block> fill(StringRef &text);
  std::unique_ptr<Block> finish() { return take(pending.size()); }

private:
  std::unique_ptr<Block> take(size_t size);

  std::string pending;
  uint64_t number = 1;
};

} // namespace gpurepro
