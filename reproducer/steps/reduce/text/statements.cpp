#include "reproducer/steps/reduce/text/statements.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/xxhash.h"

namespace gpurepro::reducer {
namespace {

bool isAny(StringRef token, std::initializer_list<StringRef> list) {
  return llvm::is_contained(list, token);
}

/// True for a word whose parentheses are not a parameter list.
bool annotates(StringRef word) {
  return isAny(word, {"__attribute__",
                      "__attribute",
                      "alignas",
                      "__align__",
                      "decltype",
                      "__decltype",
                      "__typeof__",
                      "__typeof",
                      "typeof",
                      "__launch_bounds__",
                      "__cluster_dims__",
                      "__maxnreg__",
                      "__declspec",
                      "__asm__",
                      "__asm",
                      "asm",
                      "explicit",
                      "requires",
                      "static_assert",
                      "__underlying_type"});
}

class Reader {
public:
  Reader(const Tokens &tokens, size_t first) : tokens(tokens), index(first) {
    statement.run.first = first;
  }

  Statement read(size_t limit) {
    while (index < limit && advance()) {
    }
    statement.run.end = std::clamp(index, statement.run.first + 1, limit);
    return std::move(statement);
  }

private:
  /// Consumes one token or bracketed group. Returns false at the end of the statement.
  bool advance() {
    StringRef token = tokens[index];
    if (tokens.isWord(index))
      return readWord(token), true;
    if (token == "{")
      return readBraces();
    if (token == "(")
      readParentheses();
    else if (isAny(token, {";", ",", "=", ":"}) || (token == "[" && tokens[index + 1] != "["))
      declareLastWord();
    hasInitializer |= token == "=";
    hasColon |= token == ":";
    if (token == "," && !hasColon)
      named = hasInitializer = false;
    bool ends =
        token == ";" || (index == statement.run.first && tokens.is(index, TokenKind::Directive));
    index = tokens.next(index);
    return !ends;
  }

  void readWord(StringRef word) {
    if (annotates(word) && tokens[index + 1] == "(") {
      index = tokens.next(index + 1);
      return;
    }
    if (word == "operator")
      return readOperator();
    if (isAny(word, {"struct", "class", "union", "enum"}) && !named) {
      statement.isType = hasClassKey = true;
      isEnum |= word == "enum";
    } else if (!isAny(word, {"typedef", "final", "template", "const", "using"})) {
      beforeLast = std::exchange(lastWord, index);
      lastArguments = {};
    }
    statement.isType |= word == "typedef";
    if (std::optional<size_t> close = closingAngle(tokens, ++index)) {
      lastArguments = {index, *close};
      index = *close + 1;
    }
  }

  void readOperator() {
    if (!named && tokens[index - 1] == "::")
      statement.qualifier = lastWord;
    statement.isOperator |= !named;
    if (!named && isAny(tokens[index + 1], {"new", "delete"}))
      statement.names.push_back(index + 1);
    index += tokens[index + 1] == "(" ? 3 : 2;
    while (index < tokens.size() && !isAny(tokens[index], {"(", ";"}))
      ++index;
    if (!std::exchange(named, true))
      statement.subjects = {index, tokens.next(index)};
  }

  void readParentheses() {
    // Parentheses may wrap the name itself: `void (*name)(int)`, `T (max)()`.
    size_t close = tokens.next(index) - 1;
    bool wrapsName = tokens.isWord(close - 1) && isAny(tokens[close + 1], {"(", "["}) &&
                     (close == index + 2 || isAny(tokens[close - 2], {"*", "&"}));
    if (wrapsName)
      lastWord = close - 1;
    else if (!tokens.isWord(index - 1) && tokens[index - 1] != ">")
      return;
    hasClassKey &= named;
    bool isNew = !named;
    declareLastWord();
    if (isNew && !statement.isType)
      statement.subjects = {index, close};
  }

  void declareLastWord() {
    if (std::exchange(named, true) || !lastWord)
      return;
    size_t name = *std::exchange(lastWord, std::nullopt);
    statement.names.push_back(name);
    statement.subjects = lastArguments;
    if (tokens[name - 1] == "::" || (tokens[name - 1] == "~" && tokens[name - 2] == "::"))
      statement.qualifier = beforeLast;
  }

  bool readBraces() {
    size_t open = index;
    index = tokens.next(index);
    declareLastWord();
    if (isEnum)
      for (Run item : itemsBetween(tokens, open, index - 1))
        statement.names.push_back(item.first);
    if (hasClassKey && !hasInitializer) {
      named = hasColon = false;
      lastWord.reset();
    }
    return hasClassKey || hasInitializer || isRequirement(open) ||
           isAny(tokens[index], {";", ",", ".", "else", "catch"}) ||
           (hasColon && tokens[index] == "{") || tokens[open - 1] == "do";
  }

  bool isRequirement(size_t open) const {
    if (tokens[open - 1] != ")")
      return tokens[open - 1] == "requires";
    size_t before = tokens.at(open - 1).partner - 1;
    return tokens[before] == "requires" && isAny(tokens[before - 1], {"requires", "&", "|"});
  }

  const Tokens &tokens;
  size_t index;
  Statement statement;
  std::optional<size_t> lastWord;
  std::optional<size_t> beforeLast;
  Run lastArguments;
  /// Whether the current declarator's name has been seen.
  bool named = false;
  bool hasInitializer = false;
  bool hasColon = false;
  bool hasClassKey = false;
  bool isEnum = false;
};

/// Visits the statements of the top level, and then of each pair of braces, outermost first.
void visitBlocks(const Tokens &tokens, llvm::function_ref<void(llvm::ArrayRef<Statement>)> visit) {
  auto readBlock = [&](size_t first, size_t end) {
    std::vector<Statement> block;
    for (; first < end; first = block.back().run.end) {
      bool isAccess = isAny(tokens[first], {"public", "private", "protected"});
      block.push_back(isAccess ? Statement{{first, std::min(end, first + 2)}}
                               : readStatement(tokens, first, end));
    }
    if (!block.empty())
      visit(block);
  };
  readBlock(0, tokens.size());
  for (size_t index = 0; index < tokens.size(); ++index)
    if (tokens.opens(index) && tokens[index] == "{")
      readBlock(index + 1, tokens.at(index).partner);
}

void addRemovals(const Tokens &tokens, llvm::ArrayRef<Statement> block, std::vector<Edit> &edits) {
  edits.push_back({replacing(tokens, {block.front().run.first, block.back().run.end})});
  if (block.size() == 1)
    return;
  addRemovals(tokens, block.take_front(block.size() / 2), edits);
  addRemovals(tokens, block.drop_front(block.size() / 2), edits);
}

} // namespace

bool isPrefixPragma(StringRef directive) {
  return directive.contains("nv_exec_check_disable") || directive.contains("hd_warning_disable");
}

bool isLastingPragma(StringRef directive) {
  return directive.starts_with("#") &&
         (directive.contains("force_cuda_host_device") || directive.contains(" pack"));
}

Statement readStatement(const Tokens &tokens, size_t first, size_t limit) {
  return Reader(tokens, first).read(limit);
}

std::vector<Edit> statementRemovals(const Tokens &tokens) {
  std::vector<Edit> edits;
  visitBlocks(tokens, [&](llvm::ArrayRef<Statement> block) { addRemovals(tokens, block, edits); });
  return edits;
}

std::vector<uint64_t> statementNames(const Tokens &tokens) {
  std::vector<uint64_t> hashes(tokens.size() + 1);
  visitBlocks(tokens, [&](llvm::ArrayRef<Statement> block) {
    for (const Statement &statement : block) {
      StringRef name = statement.names.empty() ? "" : tokens[statement.names.front()];
      uint64_t hash = hashes[statement.run.first] * 31 + llvm::xxh3_64bits(name);
      std::fill(&hashes[statement.run.first], &hashes[statement.run.end], hash);
    }
  });
  return hashes;
}

} // namespace gpurepro::reducer
