#include "reproducer/steps/reduce/worker/operations.h"

#include "clang/Lex/Lexer.h"

namespace gpurepro::reducer {
namespace {

using clang::Token;
namespace tok = clang::tok;

class IncludeLister {
public:
  explicit IncludeLister(const std::string &text)
      : lexer({}, language(), text.data(), text.data(), text.data() + text.size()) {}

  Includes list() {
    do {
      lexer.LexFromRawLexer(token);
      if (token.is(tok::hash) && token.isAtStartOfLine())
        readDirective();
    } while (token.isNot(tok::eof));
    return includes;
  }

private:
  static const clang::LangOptions &language() {
    static const clang::LangOptions options = [] {
      clang::LangOptions cxx;
      cxx.CPlusPlus = cxx.CPlusPlus11 = cxx.CPlusPlus14 = true;
      cxx.LineComment = cxx.RawStringLiterals = true;
      return cxx;
    }();
    return options;
  }

  bool atEnd() const { return token.isOneOf(tok::eod, tok::eof); }

  std::string quotedText() const {
    return StringRef(token.getLiteralData(), token.getLength()).drop_front().drop_back().str();
  }

  void readDirective() {
    lexer.setParsingPreprocessorDirective(true);
    lexer.LexFromRawLexer(token);
    StringRef keyword = token.is(tok::raw_identifier) ? token.getRawIdentifier() : "";
    if (llvm::is_contained({"include", "include_next", "import", "embed"}, keyword)) {
      lexer.LexIncludeFilename(token);
      if (token.is(tok::header_name))
        includes.written.push_back(
            {quotedText(), *token.getLiteralData() == '"', keyword == "include_next"});
      else
        includes.hasComputed = true;
    }
    while (!atEnd()) {
      lexer.LexIncludeFilename(token);
      if (keyword == "define" && token.is(tok::header_name))
        includes.inMacros.push_back(quotedText());
    }
  }

  clang::Lexer lexer;
  Token token;
  Includes includes;
};

} // namespace

Expected<Includes> answerIncludes(const IncludesRequest &request) {
  return IncludeLister(request.text).list();
}

} // namespace gpurepro::reducer
