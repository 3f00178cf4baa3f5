#include "reproducer/steps/reduce/text/tokens.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace gpurepro::reducer {
namespace {

bool isWordLetter(char letter) {
  return llvm::isAlnum(letter) || letter == '_' || letter == '$' || !llvm::isASCII(letter);
}

char closerOf(char letter) {
  return letter == '(' ? ')' : letter == '[' ? ']' : letter == '{' ? '}' : '\0';
}

size_t after(StringRef text, StringRef wanted, size_t from) {
  size_t found = text.find(wanted, from);
  return found == StringRef::npos ? text.size() : found + wanted.size();
}

size_t quotedLength(StringRef rest) {
  size_t length = 1;
  while (length < rest.size() && rest[length] != rest[0] && rest[length] != '\n')
    length += rest[length] == '\\' ? 2 : 1;
  return length < rest.size() && rest[length] == rest[0] ? length + 1 : 1;
}

size_t rawStringLength(StringRef rest) {
  constexpr size_t longestDelimiter = 16;
  StringRef delimiter = rest.substr(1, longestDelimiter).split('(').first;
  return after(rest, (")" + delimiter + "\"").str(), 1);
}

size_t numberLength(StringRef rest) {
  size_t length = 1;
  for (; length < rest.size(); ++length) {
    char letter = rest[length];
    bool sign = (letter == '+' || letter == '-') && StringRef("eEpP").contains(rest[length - 1]);
    if (!isWordLetter(letter) && letter != '.' && letter != '\'' && !sign)
      break;
  }
  return length;
}

/// A directive ends at the first newline that is not escaped or inside a comment.
size_t directiveLength(StringRef rest) {
  size_t length = 0;
  while (length < rest.size() && rest[length] != '\n') {
    StringRef here = rest.substr(length);
    if (here.starts_with("/*"))
      length = after(rest, "*/", length + 2);
    else if (here.starts_with("//"))
      return std::min(rest.size(), rest.find('\n', length));
    else if (here.starts_with("\""))
      length += quotedLength(here);
    else
      length += here.starts_with("\\\n") ? 2 : here.starts_with("\\\r\n") ? 3 : 1;
  }
  return length;
}

std::pair<TokenKind, size_t> readToken(StringRef rest, bool startsLine) {
  char letter = rest[0];
  if (letter == '#' && startsLine)
    return {TokenKind::Directive, directiveLength(rest)};
  if (llvm::isDigit(letter) || (letter == '.' && rest.size() > 1 && llvm::isDigit(rest[1])))
    return {TokenKind::Literal, numberLength(rest)};
  if (letter == '"' || letter == '\'')
    return {TokenKind::Literal, quotedLength(rest)};
  if (!isWordLetter(letter))
    return {TokenKind::Mark, rest.starts_with("::") || rest.starts_with("->") ? 2 : 1};
  StringRef word = rest.take_while(isWordLetter);
  if (word.size() <= 3 && word.ends_with("R") && rest.substr(word.size()).starts_with("\""))
    return {TokenKind::Literal, word.size() + rawStringLength(rest.substr(word.size()))};
  return {TokenKind::Word, word.size()};
}

} // namespace

Tokens::Tokens(StringRef text) : source(text) {
  bool startsLine = true;
  for (size_t offset = 0; offset < text.size();) {
    StringRef rest = text.substr(offset);
    if (llvm::isSpace(rest[0])) {
      startsLine |= rest[0] == '\n';
      ++offset;
    } else if (rest.starts_with("//")) {
      offset = std::min(text.size(), text.find('\n', offset));
    } else if (rest.starts_with("/*")) {
      offset = after(text, "*/", offset + 2);
    } else {
      auto [kind, length] = readToken(rest, std::exchange(startsLine, false));
      tokens.push_back({static_cast<uint32_t>(offset), static_cast<uint32_t>(offset + length),
                        static_cast<uint32_t>(tokens.size()), kind});
      offset += length;
    }
  }
  matchBrackets();
}

void Tokens::matchBrackets() {
  std::vector<uint32_t> open;
  for (uint32_t index = 0; index < tokens.size(); ++index) {
    char letter = source[tokens[index].begin];
    if (closerOf(letter)) {
      open.push_back(index);
    } else if (!open.empty() && letter == closerOf(source[tokens[open.back()].begin])) {
      std::swap(tokens[index].partner, tokens[open.back()].partner);
      open.pop_back();
    }
  }
}

size_t Tokens::indexAt(size_t offset) const {
  return std::ranges::upper_bound(tokens, offset, {}, &Token::end) - tokens.begin();
}

size_t offsetOfLine(StringRef text, unsigned number) {
  size_t offset = number == 0 ? text.size() : 0;
  for (; number > 1 && offset < text.size(); --number)
    offset = after(text, "\n", offset);
  return offset;
}

} // namespace gpurepro::reducer
