#include "backends/support/text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"

namespace gpurepro {

std::vector<StringRef> splitLines(StringRef text) {
  std::vector<StringRef> lines;
  while (!text.empty()) {
    auto [line, rest] = text.split('\n');
    lines.push_back(line);
    text = rest;
  }
  return lines;
}

Strings splitList(StringRef text, char separator) {
  llvm::SmallVector<StringRef> items;
  text.split(items, separator, /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  return {items.begin(), items.end()};
}

Strings splitCommand(StringRef line) {
  llvm::BumpPtrAllocator arena;
  llvm::StringSaver saver(arena);
  llvm::SmallVector<const char *> words;
  llvm::cl::TokenizeGNUCommandLine(line, saver, words);
  return {words.begin(), words.end()};
}

std::string shellQuote(StringRef word) {
  auto plain = [](char letter) {
    return llvm::isAlnum(letter) || StringRef("_-+=,./:@%").contains(letter);
  };
  if (!word.empty() && llvm::all_of(word, plain))
    return word.str();
  return "'" + llvm::join(llvm::split(word, '\''), "'\\''") + "'";
}

std::string shellJoin(const Strings &words) {
  return llvm::join(llvm::map_range(words, shellQuote), " ");
}

std::string printable(StringRef text) {
  std::string kept = text.str();
  std::erase_if(kept, [](unsigned char letter) {
    return (letter < ' ' && letter != '\n' && letter != '\t') || letter == 0x7f;
  });
  return kept;
}

std::string abbreviate(StringRef text, size_t limit) {
  if (text.size() <= limit)
    return text.str();
  size_t end = std::max<size_t>(limit, 3) - 3;
  while (end > 0 && (text[end] & 0xc0) == 0x80) // Inside a UTF-8 sequence.
    --end;
  return text.take_front(end).str() + "...";
}

std::string counted(size_t count, StringRef noun) {
  return std::to_string(count) + " " + noun.str() + (count == 1 ? "" : "s");
}

std::string digest(StringRef bytes) {
  return llvm::toHex(llvm::BLAKE3::hash<16>(llvm::arrayRefFromStringRef(bytes)),
                     /*LowerCase=*/true);
}

} // namespace gpurepro
