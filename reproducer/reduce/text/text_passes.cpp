#include "reproducer/reduce/text/text_passes.h"

#include "reproducer/reduce/text/edit.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

Patch removal(const Tokens &tokens, size_t first, size_t last) {
  return {tokens.at(first).begin, tokens.at(last).end};
}

/// The statements and declarations at every depth: what ends in `;` or in a block.
std::vector<Edit> statementRemovals(const Tokens &tokens) {
  std::vector<Edit> edits;
  auto addBetween = [&](size_t first, size_t end) {
    for (size_t index = first; index < end; index = tokens.next(index)) {
      size_t last = tokens.next(index) - 1;
      if (tokens[last] == ";" || (tokens[last] == "}" && tokens[last + 1] != ";") ||
          tokens.is(last, TokenKind::Directive))
        edits.push_back({removal(tokens, std::exchange(first, last + 1), last)});
    }
  };
  addBetween(0, tokens.size());
  for (size_t index = 0; index < tokens.size(); ++index)
    if (tokens.opens(index) && tokens[index] == "{")
      addBetween(index + 1, tokens.at(index).partner);
  return edits;
}

} // namespace

std::vector<Edit> listItemRemovals(const Tokens &tokens) {
  std::vector<Edit> edits;
  for (size_t open = 0; open < tokens.size(); ++open) {
    if (!tokens.opens(open) || tokens[open] != "(")
      continue;
    size_t close = tokens.at(open).partner;
    for (size_t first = open + 1, index = first; first < close; index = tokens.next(index)) {
      if (index < close && tokens[index] != ",")
        continue;
      bool takesCommaBefore = index == close && first > open + 1;
      edits.push_back({removal(tokens, first - takesCommaBefore, std::min(index, close - 1))});
      first = index + 1;
    }
  }
  return edits;
}

std::vector<Edit> bracketEdits(const Tokens &tokens) {
  std::vector<Edit> edits;
  for (size_t open = 0; open < tokens.size(); ++open) {
    if (!tokens.opens(open))
      continue;
    size_t close = tokens.at(open).partner;
    edits.push_back({removal(tokens, open, close)});
    if (close == open + 1)
      continue;
    edits.push_back({{tokens.at(open).end, tokens.at(close).begin}});
    edits.push_back({removal(tokens, open, open), removal(tokens, close, close)});
    for (Patch &bracket : edits.back())
      bracket.text = " ";
  }
  return edits;
}

std::vector<Edit> tokenRemovals(const Tokens &tokens, size_t longest) {
  std::vector<Edit> edits;
  for (size_t first = 0; first < tokens.size(); ++first)
    for (size_t index = first, length = 0;
         length < longest && index < tokens.size() && tokens.at(index).partner >= index;
         index = tokens.next(index), ++length)
      edits.push_back({removal(tokens, first, tokens.next(index) - 1)});
  return edits;
}

Pass linePass(const std::string &file) {
  return {Order::Chunks, [file](const Job &job) -> Expected<Menu> {
            if (!job.files.contains(file))
              return Menu();
            StringRef text = job.files.at(file);
            std::vector<Edit> edits;
            for (StringRef line : splitLines(text)) {
              size_t begin = line.data() - text.data();
              edits.push_back({{begin, std::min(text.size() - 1, text.find('\n', begin)) + 1}});
            }
            return menuOf(job, file, std::move(edits));
          }};
}

Passes textPasses(const std::string &file) {
  auto ranked = [file](auto editsOf) -> Pass {
    return {Order::Ranked, [=](const Job &job) -> Expected<Menu> {
              if (!job.files.contains(file))
                return Menu();
              std::vector<Edit> edits = editsOf(Tokens(job.files.at(file)));
              rankBySaving(edits);
              return menuOf(job, file, std::move(edits));
            }};
  };
  return {ranked(statementRemovals), linePass(file), ranked(listItemRemovals),
          ranked(bracketEdits)};
}

} // namespace gpurepro
