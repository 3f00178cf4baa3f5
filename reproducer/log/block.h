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
  /// Cut from a flattened line, and not to be searched for line starts again.
  uint64_t cut : 1 = false;
};

class Block {
public:
  Block(std::string text, uint64_t firstNumber);
  Block(const Block &) = delete;

  /// A copy that lasts as long as the block.
  StringRef keep(std::string text) { return texts.emplace_back(std::move(text)); }
  /// False only if no line has `letter`. Much faster than asking each.
  bool mayContain(char letter) const;
  /// A paste rather than a part of a long log: worth the searches that are slow and rarely pay.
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
