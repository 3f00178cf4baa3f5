// Logs inside strings: notebooks, JSON Lines, API replies and Python's `repr`. The strings are
// often cut off, or stand in text that is not JSON, so no JSON parser would take them.
#include "reproducer/diagnostics/pattern.h"
#include "reproducer/log/wrappers/wrappers.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/ConvertUTF.h"

namespace gpurepro {
namespace {

/// The keys under which loggers put a line that has no newline of its own.
constexpr StringRef textKeys[] = {"log",  "message", "msg",    "MESSAGE",    "line",   "text",
                                  "data", "output",  "Output", "stderr",     "stdout", "evalue",
                                  "body", "content", "error",  "textPayload"};

std::string unescaped(StringRef text) {
  std::string plain;
  plain.reserve(text.size());
  for (size_t slash; (slash = text.find('\\')) != StringRef::npos && slash + 1 < text.size();) {
    plain += text.take_front(slash);
    char letter = text[slash + 1];
    text = text.drop_front(slash + 2);
    size_t digits = letter == 'u' ? 4 : letter == 'x' ? 2 : 0;
    unsigned code = 0;
    if (size_t simple = StringRef("nrtb\"'\\/").find(letter); simple != StringRef::npos) {
      plain += "\n\r\t\b\"'\\/"[simple];
    } else if (digits && !text.take_front(digits).getAsInteger(16, code)) {
      text = text.substr(digits);
      char bytes[UNI_MAX_UTF8_BYTES_PER_CODE_POINT] = {static_cast<char>(code)};
      char *end = bytes;
      if (letter == 'x' || llvm::ConvertCodePointToUTF8(code, end))
        plain.append(bytes, std::max(end, bytes + 1));
    } else {
      plain += {'\\', letter};
    }
  }
  return plain += text;
}

/// Takes the next double-quoted string off `text`. One that is cut off runs to the end.
StringRef takeString(StringRef &text) {
  text = text.substr(text.find('"')).substr(1);
  size_t end = 0;
  while (end < text.size() && text[end] != '"')
    end += text[end] == '\\' ? 2 : 1;
  StringRef literal = text.take_front(end);
  text = text.substr(end + 1);
  return literal;
}

bool startsLikeJson(StringRef line) {
  static const Pattern start(R"(\s*(?:(?:[\[{]\s*)*"[\w@.-]+" ?: ?[\[{"\d]|\[\s*"))");
  StringRef first = line.ltrim().take_front(1);
  return (first == "{" || first == "[" || first == "\"") && start.lengthAt(line.take_front(200));
}

/// True if `line` has `\n` escapes that are not in a Windows path or in quoted source code.
bool hasEscapedNewlines(StringRef line) {
  static const Pattern otherUse(R"(\b[A-Z]:\\[^\\nrt"']|;\s*$|^\s*\d+ \| )");
  size_t first = line.find('\\');
  while (first != StringRef::npos && !line.substr(first).starts_with("\\n"))
    first = line.find('\\', first + 1);
  if (first == StringRef::npos || line.size() < narrowestWrap)
    return false;
  return (line.substr(first + 2).contains("\\n") || line.substr(first).starts_with("\\n'") ||
          line.starts_with("\"")) &&
         !otherUse.foundIn(line);
}

/// The log's text within a line of JSON; nothing if the line has none.
std::optional<std::string> textOfJson(StringRef line, bool inArray) {
  std::optional<std::string> text;
  for (StringRef key; line.contains('"');) {
    StringRef literal = takeString(line);
    if (line.ltrim().starts_with(":")) {
      key = literal;
    } else if (literal.contains("\\n") || llvm::is_contained(textKeys, key) ||
               (key.empty() && inArray)) {
      text = std::move(text).value_or("");
      *text += unescaped(literal);
      if (!text->ends_with('\n'))
        *text += '\n';
    }
  }
  return text;
}

} // namespace

bool looksEscaped(StringRef line) { return startsLikeJson(line) || hasEscapedNewlines(line); }

bool decodeEscapes(Block &block) {
  if (!block.mayContain('\\') && !block.isShort() && !block.raw().starts_with("{"))
    return false;
  bool changed = false;
  bool inArray = false;
  std::vector<Line> lines;
  lines.reserve(block.lines.size());
  for (const Line &line : block.lines) {
    StringRef trimmed = line.text.ltrim(' ');
    bool isString = trimmed.starts_with("\"");
    inArray = (inArray && isString) || trimmed == "[" || (isString && trimmed.ends_with(": ["));
    std::optional<std::string> text;
    if (startsLikeJson(trimmed) || (isString && (inArray || hasEscapedNewlines(trimmed))))
      text = textOfJson(trimmed, inArray || trimmed.starts_with("["));
    else if (hasEscapedNewlines(trimmed))
      text = unescaped(line.text);
    if (!text) {
      lines.push_back(line);
      continue;
    }
    changed = true;
    for (StringRef part : splitLines(block.keep(std::move(*text))))
      lines.push_back({part.rtrim('\r'), line.number});
  }
  block.lines = std::move(lines);
  return changed;
}

} // namespace gpurepro
