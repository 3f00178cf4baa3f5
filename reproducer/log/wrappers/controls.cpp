#include "reproducer/diagnostics/clue.h"
#include "reproducer/log/wrappers/wrappers.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

/// Invisible characters and unusual spaces, and their replacements.
constexpr std::pair<StringRef, StringRef> replacements[] = {
    {"\xc2\xa0", " "},    {"\xe2\x80\xaf", " "}, {"\xe2\x80\x8b", ""},
    {"\xef\xbb\xbf", ""}, {{"\0", 1}, ""},       {"\b", ""},
};

/// HTML entities, for a log copied from a page's source or an issue tracker's API.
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

/// The length of a colour code whose escape character a paste dropped or made visible.
size_t brokenColourLength(StringRef text) {
  static const Pattern colour(
      R"((?:\^\[|\xe2\x90\x9b|\xe2\x86\x90|\xef\xbf\xbd|\?)?\[(?:[\d;]*m|[02]?K))");
  return StringRef("^\xe2\xef?[").contains(text.front()) ? colour.lengthAt(text) : 0;
}

struct Damage {
  bool colour = false;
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
    if (!damage.brokenColour && !damage.html) {
      StringRef plain =
          text.take_front(std::ranges::find_if_not(text, llvm::isPrint) - text.begin());
      kept += plain;
      text = text.drop_front(plain.size());
      if (text.empty())
        break;
    }
    char letter = text.front();
    size_t dropped = damage.colour && letter == '\x1b' ? escapeLength(text)
                     : damage.brokenColour             ? brokenColourLength(text)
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

bool hasNonBreakingSpace(StringRef text) {
  for (size_t at = 0; (at = text.find('\xc2', at)) != StringRef::npos;)
    if (text.substr(++at).starts_with("\xa0"))
      return true;
  return false;
}

bool isProgress(StringRef text) {
  static const Pattern progress(R"(\d%|\d/\d)");
  return text.size() < 200 && progress.foundIn(text) && lineStartsIn(text).empty() &&
         !readClue(text);
}

bool isFlattenedWithBar(const Block &block, StringRef line) {
  auto followsSpace = [&](size_t start) { return start > 0 && line[start - 1] == ' '; };
  return line.contains('%') && line.contains("%|") &&
         (block.lines.size() <= 2 || llvm::count_if(lineStartsIn(line), followsSpace) > 1);
}

/// Removes progress bars from flattened `text`. `gap` separates text that only a bar separated.
std::string withoutProgressBars(StringRef text, char gap) {
  static const Pattern bar(std::string(R"((?:[\w.-]+: +)?)") + progressBar);
  constexpr size_t longestLabel = 60, reach = 400;
  std::string kept;
  StringRef lastLabel;
  while (std::optional<Match> match = bar.find(text)) {
    StringRef before = text.take_front(match->whole().begin() - text.begin());
    // Text before the bar is the bar's label only if it is redrawn with the bar.
    StringRef label = before.substr(before.rfind('\r') + 1);
    if (label.trim().empty() ||
        (label.size() <= longestLabel && lineStartsIn(label).empty() &&
         (label == lastLabel || match->rest().take_front(reach).contains("\r" + label.str())))) {
      before = before.drop_back(label.size()).rtrim('\r');
      lastLabel = label;
    }
    kept += before;
    if (!kept.empty() && kept.back() != ' ' && kept.back() != gap)
      kept += gap;
    text = match->rest().ltrim('\r');
  }
  return kept += text;
}

Damage damageOf(const Block &block) {
  static const Pattern reset(R"([^\x1b]\[0{1,2}m|[^\x1b]\[m.?\[K)");
  static const Pattern html("&(?:nbsp|quot|#39|#x27|lt);");
  if (!block.isShort())
    return {.colour = true};
  auto anyLine = [&](const Pattern &pattern) {
    // Colours inside an escaped string are removed later, after the string is decoded.
    return llvm::any_of(block.lines, [&](const Line &line) {
      return pattern.foundIn(line.text) && !line.text.contains("\\u001") &&
             !line.text.contains("\\x1b");
    });
  };
  return {true, anyLine(reset), block.mayContain('&') && anyLine(html)};
}

/// The leading words that `text` and `other` share, treating all digits as equal.
StringRef sharedStart(StringRef text, StringRef other) {
  auto end = std::ranges::mismatch(text, other, [](char left, char right) {
    return left == right || (llvm::isDigit(left) && llvm::isDigit(right));
  });
  text = text.take_front(end.in1 - text.begin());
  return text.take_front(text.find_last_of(" >") + 1);
}

/// Splits a line at carriage returns and drops only the progress text, since overwritten text may
/// be a diagnostic. A prefix shared with `neighbour` moves to the text that overwrote it.
void addOverwritten(Block &block, Line line, StringRef neighbour, std::vector<Line> &lines) {
  StringRef prefix;
  for (StringRef part : llvm::split(line.text.trim('\r'), '\r')) {
    if (part.end() == line.text.rtrim('\r').end() || !isProgress(part))
      lines.push_back({prefix.empty() ? part : block.keep((std::exchange(prefix, "") + part).str()),
                       line.number, line.cut});
    else if (part.begin() == line.text.begin())
      prefix = sharedStart(part, neighbour);
  }
}

/// Cleans the lines that have one of the bytes in `suspects`.
bool clean(Block &block, StringRef suspects, Damage damage) {
  std::string signs;
  for (char sign : suspects)
    if (block.mayContain(sign))
      signs += sign;
  if (signs.empty())
    return false;
  bool changed = false;
  std::vector<Line> lines;
  lines.reserve(block.lines.size());
  auto first = llvm::find_if(block.lines, [](const Line &it) { return !it.text.contains('\r'); });
  StringRef plainLine = first == block.lines.end() ? "" : first->text;
  for (Line line : block.lines) {
    if (!line.text.empty() && !(signs.front() == '\r' && line.text.contains('\r')))
      plainLine = line.text;
    if (llvm::none_of(signs, [&](char sign) { return line.text.contains(sign); }) ||
        (signs == "\xc2" && !hasNonBreakingSpace(line.text))) {
      lines.push_back(line);
      continue;
    }
    if (std::string text = cleaned(line.text, damage); text != line.text) {
      line.text = block.keep(std::move(text));
      changed = true;
    }
    if (line.text.contains('\r')) {
      changed = true;
      // In a flattened line, the text around a bar is many lines, so remove only the bar.
      if (isFlattenedWithBar(block, line.text))
        line.text = block.keep(withoutProgressBars(line.text, '\r'));
    }
    addOverwritten(block, line, plainLine, lines);
  }
  block.lines = std::move(lines);
  return changed;
}

} // namespace

bool dropControls(Block &block) {
  return clean(block, StringRef("\r\xc2\0\xe2\xef\b", block.isShort() ? 6 : 3), {});
}

bool dropFlattenedBars(Block &block) {
  constexpr size_t shortestInLongLog = 1000;
  bool changed = false;
  for (Line &line : block.lines)
    if ((block.isShort() || line.text.size() >= shortestInLongLog) &&
        isFlattenedWithBar(block, line.text) && !looksEscaped(line.text))
      if (std::string text = withoutProgressBars(line.text, ' '); text != line.text) {
        line.text = block.keep(std::move(text));
        changed = true;
      }
  return changed;
}

bool dropMarkup(Block &block) {
  return clean(block, block.isShort() ? "\x1b[&" : "\x1b", damageOf(block));
}

} // namespace gpurepro
