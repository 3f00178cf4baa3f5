// Tokens and brackets of any text in C's family, PTX too. Any bytes are accepted.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <vector>

namespace gpurepro::reducer {

using llvm::StringRef;

enum class TokenKind : uint8_t {
  Word,
  Literal,
  Mark,      ///< One character of punctuation, or `::` or `->`.
  Directive, ///< A whole preprocessor line.
};

struct Token {
  uint32_t begin = 0;
  uint32_t end = 0;
  /// The matching `()`, `[]` or `{}` bracket; the token's own index for any other.
  uint32_t partner = 0;
  TokenKind kind = TokenKind::Mark;
};

/// The tokens of a text, without its comments. The text must outlive this object.
class Tokens {
public:
  explicit Tokens(StringRef text);

  size_t size() const { return tokens.size(); }
  StringRef text() const { return source; }
  const Token &at(size_t index) const { return tokens[index]; }
  /// Returns "" for an index out of range, so callers can look ahead and behind without checks.
  StringRef operator[](size_t index) const {
    return index < size() ? source.slice(tokens[index].begin, tokens[index].end) : "";
  }
  bool is(size_t index, TokenKind kind) const { return index < size() && at(index).kind == kind; }
  bool isWord(size_t index) const { return is(index, TokenKind::Word); }
  bool opens(size_t index) const { return index < size() && at(index).partner > index; }
  bool touchesNext(size_t index) const {
    return index + 1 < size() && at(index).end == at(index + 1).begin;
  }
  /// The index after this token, or after the group that it opens.
  size_t next(size_t index) const { return opens(index) ? at(index).partner + 1 : index + 1; }
  /// The source text of the tokens in [first, last).
  StringRef slice(size_t first, size_t last) const {
    return first < last ? source.slice(at(first).begin, at(last - 1).end) : "";
  }
  /// The first token that ends after `offset`.
  size_t indexAt(size_t offset) const;

private:
  void matchBrackets();

  StringRef source;
  std::vector<Token> tokens;
};

/// The offset of line `number`, counted from 1, or the text's size if there is no such line.
size_t offsetOfLine(StringRef text, unsigned number);

} // namespace gpurepro::reducer
