#include "reproducer/log/block.h"

#include "reproducer/log/wrappers/wrappers.h"

#include "llvm/ADT/STLExtras.h"

#include <cstring>

namespace gpurepro {
namespace {

constexpr size_t blockBytes = 384 << 10;
constexpr size_t shortBytes = 128 << 10;
/// Each cut leaves at least this much, so the last block is long enough to detect wrapping in.
constexpr size_t carriedBytes = 8 << 10;
constexpr unsigned mostBlankLines = 8;

/// Chooses a block boundary that avoids splitting a wrapped line or an escaped string.
size_t bestCut(StringRef text) {
  const void *newline = ::memrchr(text.data(), '\n', text.size());
  if (size_t last = newline ? static_cast<const char *>(newline) - text.data() : 0;
      last > text.size() / 8) {
    size_t end = last;
    for (int tries = 0; tries < 50; ++tries) {
      size_t start = text.rfind('\n', end);
      if (start == StringRef::npos || start < text.size() / 8)
        break;
      if (end - start < narrowestWrap)
        return end + 1;
      end = start;
    }
    return last + 1;
  }
  StringRef tail = text.take_back(2 * carriedBytes);
  size_t cut = tail.find("\\n");
  if (cut != StringRef::npos && tail.substr(cut + 2).contains("\\n") && !tail.contains("\\nvcc"))
    return text.size() - tail.size() + cut + 2;
  std::vector<size_t> starts = lineStartsIn(tail);
  cut = starts.empty() ? tail.rfind(' ') : starts.back();
  return cut == StringRef::npos ? text.size() : text.size() - tail.size() + cut;
}

} // namespace

Block::Block(std::string text, uint64_t firstNumber) : nextNumber(firstNumber) {
  StringRef rest = keep(std::move(text));
  rest.consume_front("\xef\xbb\xbf");
  lines.reserve(rest.size() / 100);
  for (unsigned blanks = 0; !rest.empty();) {
    size_t end = rest.front() == '\n' ? 0 : rest.find('\n');
    StringRef line = rest.take_front(end).rtrim('\r');
    blanks = line.empty() ? blanks + 1 : 0;
    if (blanks <= mostBlankLines)
      lines.push_back({line, nextNumber});
    if (end == StringRef::npos)
      break;
    rest = rest.drop_front(end + 1);
    ++nextNumber;
  }
}

bool Block::mayContain(char letter) const {
  return llvm::any_of(texts, [&](StringRef text) { return text.contains(letter); });
}

bool Block::isShort() const { return raw().size() < shortBytes; }

std::unique_ptr<Block> BlockCutter::fill(StringRef &text) {
  StringRef taken = text.take_front(blockBytes - pending.size());
  text = text.drop_front(taken.size());
  pending += taken;
  if (pending.size() < blockBytes)
    return nullptr;
  return take(bestCut(StringRef(pending).drop_back(carriedBytes)));
}

std::unique_ptr<Block> BlockCutter::take(size_t size) {
  std::string text = std::exchange(pending, {});
  if (size < text.size()) {
    pending.reserve(blockBytes);
    pending.assign(text, size);
    text.resize(size);
  }
  auto block = std::make_unique<Block>(std::move(text), number);
  number = block->nextNumber;
  return block;
}

} // namespace gpurepro
