// Lines that were broken to fit a width: by a terminal, a mail program, CMake or Spack.
#include "reproducer/diagnostics/pattern.h"
#include "reproducer/log/command_line.h"
#include "reproducer/log/wrappers/wrappers.h"

#include "llvm/ADT/STLExtras.h"

#include <set>

namespace gpurepro {
namespace {

constexpr size_t widestWrap = 320;
constexpr size_t usualWidths[] = {72, 79, 80, 100, 119, 120, 132, 160};

/// How a line continues the one before it.
struct Continuation {
  StringRef separator;
  size_t dropped = 0; ///< Bytes to drop from the start of the continuation.
};

/// Joins each line to the one before it where `continuationAt(index)` gives a Continuation.
bool joinLines(Block &block, auto continuationAt) {
  std::vector<Line> lines;
  std::string joined;
  auto flush = [&] {
    if (!joined.empty())
      lines.back().text = block.keep(std::exchange(joined, {}));
  };
  for (size_t index = 0; index < block.lines.size(); ++index) {
    std::optional<Continuation> next = index ? continuationAt(index) : std::nullopt;
    if (!next) {
      flush();
      lines.push_back(block.lines[index]);
      continue;
    }
    if (joined.empty())
      joined = lines.back().text;
    joined += next->separator;
    joined += block.lines[index].text.substr(next->dropped);
  }
  flush();
  std::swap(block.lines, lines);
  return block.lines.size() != lines.size();
}

size_t indentOf(StringRef text) { return text.size() - text.ltrim(' ').size(); }

size_t charactersIn(StringRef text) {
  return llvm::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

size_t colourBytesIn(StringRef text) {
  size_t bytes = 0;
  for (size_t at; (at = text.find('\x1b')) != StringRef::npos;) {
    text = text.drop_front(at);
    size_t length = std::min(text.find_first_of("mK"), text.size() - 1) + 1;
    bytes += length;
    text = text.drop_front(length);
  }
  return bytes;
}

/// Accepts a width in bytes (`fold`), characters (editors) or visible characters (terminals).
bool hasWidth(StringRef text, size_t width) {
  if (text.size() <= width || text.size() > 4 * width)
    return text.size() == width;
  size_t characters = charactersIn(text);
  return characters == width || characters - colourBytesIn(text) == width;
}

bool startsOwnLine(StringRef text) {
  std::vector<size_t> starts = lineStartsIn(text.take_front(widestWrap));
  return !starts.empty() && starts.front() <= indentOf(text);
}

/// Like `startsOwnLine`, but false if `tail` may be the rest of a path that the wrap split.
bool surelyStartsLine(StringRef head, StringRef tail) {
  if (size_t length = prefixLength(tail); length && length == prefixLength(head))
    return true;
  if (!startsOwnLine(tail))
    return false;
  StringRef lastWord = head.substr(head.rfind(' ') + 1);
  std::string joined = (head + tail).str();
  return !lastWord.contains('/') || lastWord.ends_with(".o") || lastWord.ends_with("'") ||
         !llvm::is_contained(lineStartsIn(joined), head.size() - lastWord.size());
}

/// Guesses the wrap width: the most common length among the longest lines, or 0.
size_t commonWidth(const Block &block) {
  std::array<size_t, widestWrap + 2> counts{};
  // In a long block, counting bytes is enough, since most lines are ASCII.
  bool countBytes = !block.isShort();
  for (size_t index = 0; index < block.lines.size(); index += block.isShort() ? 1 : 4) {
    StringRef text = block.lines[index].text;
    ++counts[std::min(countBytes ? text.size() : charactersIn(text.take_front(4 * widestWrap)),
                      widestWrap + 1)];
  }
  size_t best = 0;
  // The prose around a paste may be wider than the paste.
  for (size_t width = widestWrap, wider = counts.back(); width >= narrowestWrap;
       wider += counts[width--])
    if (counts[width] > (best ? counts[best] : 0) && wider <= (counts[width] + 1) / 3)
      best = width;
  return best;
}

/// Statistics of the lines that exactly fill a width, and of the lines after them.
struct Evidence {
  size_t full = 0;
  size_t ownLines = 0;
  size_t prefixed = 0;
  size_t indent = widestWrap;
  bool keepsSpaces = false;
  /// A command's `-o` is on the next line. Similar commands wrap alike, so endings prove nothing.
  bool cutsCommand = false;
  std::set<StringRef> endings;
};

Evidence evidenceFor(const std::vector<Line> &lines, size_t width) {
  Evidence evidence;
  for (size_t index = 1; index < lines.size() && evidence.full < 200; ++index) {
    StringRef head = lines[index - 1].text;
    StringRef tail = lines[index].text;
    if (!hasWidth(head, width))
      continue;
    ++evidence.full;
    evidence.ownLines +=
        tail.empty() || startsOwnLine(tail) || head.take_front(30) == tail.take_front(30);
    evidence.prefixed += prefixLength(tail) > 0 || tail.starts_with("\x1b") || looksEscaped(tail);
    evidence.indent = std::min({evidence.indent, indentOf(head), indentOf(tail)});
    evidence.keepsSpaces |= head.ends_with(" ");
    evidence.cutsCommand |=
        tail.contains(" -o ") && !head.contains(" -o ") && findProgram(head) && !findProgram(tail);
    evidence.endings.insert(head.take_back(3));
  }
  return evidence;
}

/// True if a program that wraps at spaces would have put the first word of `tail` on a new line.
bool overflows(StringRef head, StringRef tail, size_t width) {
  return head.rtrim().size() + 1 + tail.ltrim().split(' ').first.size() > width;
}

} // namespace

bool joinHardWraps(Block &block) {
  size_t width = commonWidth(block);
  // In a long log that was wrapped, no line is wider.
  auto isWider = [&](const Line &line) { return line.text.size() > 2 * width; };
  if (!block.isShort() && llvm::count_if(block.lines, isWider) > 2)
    return false;
  if (width == 0 ||
      llvm::any_of(block.lines, [](const Line &it) { return it.text.contains('\r'); }))
    return false;
  Evidence seen = evidenceFor(block.lines, width);
  size_t indent = seen.indent > 1 ? seen.indent : 0;
  bool usual =
      llvm::is_contained(usualWidths, width - indent) || llvm::is_contained(usualWidths, width);
  bool oneLine = seen.full > 2 && seen.full + 1 == block.lines.size();
  // If the continuations have prefixes, those were added after wrapping and must go first.
  if (seen.endings.size() < (usual || seen.cutsCommand ? 1 : 2) ||
      (!oneLine && seen.ownLines * 2 >= seen.full) || seen.prefixed * 3 > seen.full * 2)
    return false;
  return joinLines(block, [&](size_t index) -> std::optional<Continuation> {
    StringRef head = block.lines[index - 1].text;
    StringRef tail = block.lines[index].text;
    size_t dropped = std::min(indent, indentOf(tail));
    // A line may fill the width by chance, but one that ends in a space was cut.
    bool indented = indentOf(tail) > dropped + 1 && !tail.ltrim().starts_with(":");
    if (hasWidth(head, width) &&
        (head.ends_with(" ") || oneLine || !(indented || surelyStartsLine(head, tail))))
      return Continuation{"", dropped};
    // Terminals trim the space at which they happened to wrap.
    if (!seen.keepsSpaces && hasWidth(head, width - 1) && indentOf(tail) == dropped &&
        tail.size() > dropped && !startsOwnLine(tail) && !prefixLength(tail))
      return Continuation{" ", dropped};
    return std::nullopt;
  });
}

bool joinWordWraps(Block &block) {
  if (!block.isShort())
    return false;
  // A single word, such as a path, is left whole however long it is.
  size_t width = 0;
  for (const Line &line : block.lines)
    if (line.text.trim().contains(' '))
      width = std::max(width, line.text.rtrim().size());
  if (width < narrowestWrap || width > usualWidths[std::size(usualWidths) - 1])
    return false;
  auto continues = [&](size_t index) {
    StringRef head = block.lines[index - 1].text;
    StringRef tail = block.lines[index].text;
    return !tail.trim().empty() && overflows(head, tail, width) && !startsOwnLine(tail) &&
           indentOf(tail) <= indentOf(head) && !head.ends_with("\\");
  };
  // A log's one or two longest lines look wrapped by chance, so require more.
  size_t count = 0;
  for (size_t index = 1; index < block.lines.size(); ++index)
    count += continues(index) &&
             (index < 2 || block.lines[index - 1].text != block.lines[index - 2].text);
  if (count < std::max<size_t>(3, block.lines.size() / 8))
    return false;
  return joinLines(block, [&](size_t index) -> std::optional<Continuation> {
    if (!continues(index))
      return std::nullopt;
    return Continuation{block.lines[index - 1].text.ends_with(" ") ? "" : " ",
                        indentOf(block.lines[index].text)};
  });
}

bool joinCMakeParagraphs(Block &block) {
  constexpr size_t cmakeWidth = 77;
  auto opens = [](const Line &line) { return line.text.ltrim(' ').starts_with("CMake Error"); };
  if (llvm::none_of(block.lines, opens))
    return false;
  std::optional<size_t> margin;
  return joinLines(block, [&](size_t index) -> std::optional<Continuation> {
    StringRef head = block.lines[index - 1].text;
    StringRef tail = block.lines[index].text;
    if (opens(block.lines[index - 1]))
      margin = indentOf(head);
    else if (margin && !head.trim().empty() && indentOf(head) <= *margin)
      margin.reset();
    if (!margin || indentOf(head) != *margin + 2 || indentOf(tail) != *margin + 2 ||
        block.lines[index - 1].cut ||
        (head.size() > *margin + cmakeWidth + 1 && head.trim().contains(' ')))
      return std::nullopt;
    bool splitPlace = head.ends_with(":") && tail.ltrim().starts_with("error");
    if (!overflows(head, tail, *margin + cmakeWidth - head.ends_with(".")) ||
        (startsOwnLine(tail) && !splitPlace))
      return std::nullopt;
    return Continuation{" ", *margin + 2};
  });
}

bool joinSpackExcerpts(Block &block) {
  static const Pattern margin(R"( *(?:  >> |     )\d+(?: {2,6}|$))");
  auto marked = [&](const Line &line) {
    return line.text.ltrim(' ').starts_with(">> ") && margin.lengthAt(line.text);
  };
  auto first = block.isShort() ? llvm::find_if(block.lines, marked) : block.lines.end();
  if (first == block.lines.end())
    return false;
  size_t width = margin.lengthAt(first->text);
  bool inExcerpt = false;
  joinLines(block, [&](size_t index) -> std::optional<Continuation> {
    inExcerpt |= margin.lengthAt(block.lines[index - 1].text) > 0;
    inExcerpt &= indentOf(block.lines[index].text) >= width;
    return inExcerpt ? std::optional(Continuation{"", width}) : std::nullopt;
  });
  for (Line &line : block.lines)
    line.text = line.text.drop_front(std::min(width, margin.lengthAt(line.text)));
  return true;
}

} // namespace gpurepro
