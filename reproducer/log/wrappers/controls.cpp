#include "reproducer/diagnostics/pattern.h"
#include "reproducer/log/wrappers/wrappers.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

/// Only a character that starts one of these needs a second look.
constexpr std::pair<StringRef, StringRef> replacements[] = {
    {"\xc2\xa0", " "},    {"\xe2\x80\xaf", " "}, {"\xe2\x80\x8b", ""},
    {"\xef\xbb\xbf", ""}, {{"\0", 1}, ""},       {"\b", ""},
};

/// What HTML made of a log that was copied from a page's source or an issue tracker's API.
constexpr std::pair<StringRef, StringRef> entities[] = {
    {"&nbsp;", " "}, {"&lt;", "<"},   {"&gt;", ">"},  {"&quot;", "\""},
    {"&#39;", "'"},  {"&#x27;", "'"}, {"&amp;", "&"},
};

size_t escapeLength(StringRef text) {
  if (text.starts_with("\x1b[")) {
    size_t last = text.find_first_not_of("0123456789;:?", 2);
    return last == StringRef::npos ? text.size() : last + 1;
  }
  // Hyperlinks and window titles end with a bell or a second escape.
  if (text.starts_with("\x1b]") || text.starts_with("\x1b_"))
    if (size_t end = text.take_front(2048).find_first_of("\a\x1b", 2); end != StringRef::npos)
      return end + (text[end] == '\a' ? 1 : 2);
  return text.starts_with("\x1b(") ? 3 : 1;
}

/// A colour whose escape character a paste dropped, or made visible.
size_t brokenColourLength(StringRef text) {
  static const Pattern colour(
      R"((?:\^\[|\xe2\x90\x9b|\xe2\x86\x90|\xef\xbf\xbd|\?)?\[(?:[\d;]*m|[02]?K))");
  return StringRef("^\xe2\xef?[").contains(text.front()) ? colour.lengthAt(text) : 0;
}

struct Damage {
  bool brokenColour = false;
  bool html = false;
};

std::string cleaned(StringRef text, Damage damage) {
  std::string kept;
  kept.reserve(text.size());
  auto replace = [&](const auto &table) {
    return llvm::any_of(table, [&](const auto &row) {
      return text.consume_front(row.first) && (kept += row.second, true);
    });
  };
  while (!text.empty()) {
    char letter = text.front();
    size_t dropped = letter == '\x1b'      ? escapeLength(text)
                     : damage.brokenColour ? brokenColourLength(text)
                                           : 0;
    if (dropped) {
      text = text.substr(dropped);
    } else if (!(!llvm::isPrint(letter) && replace(replacements)) &&
               !(damage.html && letter == '&' && replace(entities))) {
      kept += letter;
      text = text.drop_front();
    }
  }
  return kept;
}

Damage damageOf(const Block &block) {
  static const Pattern reset(R"([^\x1b]\[0{1,2}m|[^\x1b]\[m.?\[K)");
  static const Pattern html("&(?:nbsp|quot|#39|#x27|lt);");
  if (!block.isShort())
    return {};
  auto anyLine = [&](const Pattern &pattern) {
    // An escaped text shows its colours once it is decoded.
    return llvm::any_of(block.lines, [&](const Line &line) {
      return pattern.foundIn(line.text) && !line.text.contains("\\u001") &&
             !line.text.contains("\\x1b");
    });
  };
  return {anyLine(reset), block.mayContain('&') && anyLine(html)};
}

} // namespace

bool dropControls(Block &block) {
  Damage damage = damageOf(block);
  std::string signs;
  for (char sign : StringRef("\x1b\r\xc2\0", 4))
    if (block.mayContain(sign))
      signs += sign;
  if (block.isShort())
    signs += "\xe2\xef\b[&";
  if (signs.empty())
    return false;
  bool changed = false;
  std::vector<Line> lines;
  lines.reserve(block.lines.size());
  for (Line line : block.lines) {
    if (llvm::none_of(signs, [&](char sign) { return line.text.contains(sign); })) {
      lines.push_back(line);
      continue;
    }
    if (std::string text = cleaned(line.text, damage); text != line.text) {
      line.text = block.keep(std::move(text));
      changed = true;
    }
    // What a carriage return overwrote may have been a diagnostic, so it stays, as a line.
    for (StringRef part : llvm::split(line.text.trim('\r'), '\r')) {
      changed |= part.size() != line.text.size();
      lines.push_back({part, line.number, line.cut});
    }
  }
  block.lines = std::move(lines);
  return changed;
}

} // namespace gpurepro
