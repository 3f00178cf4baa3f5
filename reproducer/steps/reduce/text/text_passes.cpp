#include "reproducer/steps/reduce/text/text_passes.h"

#include "reproducer/steps/reduce/text/edit.h"
#include "reproducer/steps/reduce/text/statements.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro::reducer {

std::vector<Edit> listItemRemovals(const Tokens &tokens) {
  std::vector<Edit> edits;
  for (size_t open = 0; open < tokens.size(); ++open) {
    std::optional<size_t> close =
        tokens.opens(open) ? tokens.at(open).partner : closingAngle(tokens, open);
    std::vector<Run> items = close ? itemsBetween(tokens, open, *close) : std::vector<Run>();
    if (items.size() > 1 || tokens[open] == "(")
      for (size_t index = 0; index < items.size(); ++index)
        edits.push_back({itemRemoval(tokens, items, index)});
  }
  return edits;
}

std::vector<Edit> bracketEdits(const Tokens &tokens) {
  std::vector<Edit> edits;
  for (size_t open = 0; open < tokens.size(); ++open) {
    if (!tokens.opens(open))
      continue;
    size_t close = tokens.at(open).partner;
    edits.push_back({replacing(tokens, {open, close + 1})});
    if (close == open + 1)
      continue;
    edits.push_back({{tokens.at(open).end, tokens.at(close).begin}});
    edits.push_back(
        {replacing(tokens, {open, open + 1}, " "), replacing(tokens, {close, close + 1}, " ")});
  }
  return edits;
}

std::vector<Edit> tokenRemovals(const Tokens &tokens, size_t longest) {
  std::vector<Edit> edits;
  for (size_t first = 0; first < tokens.size(); ++first)
    for (size_t index = first, length = 0;
         length < longest && index < tokens.size() && tokens.at(index).partner >= index;
         index = tokens.next(index), ++length)
      if (tokens[tokens.next(index)] != ";" || !StringRef(";{}").contains(tokens[first - 1]))
        edits.push_back({replacing(tokens, {first, tokens.next(index)}, " ")});
  return edits;
}

EditSet hintedLine(const Job &job, const std::string &file, unsigned line) {
  Strings texts = {""};
  if (auto found = job.files.find(Path(file).lexically_normal()); found != job.files.end()) {
    StringRef text = found->second;
    texts.push_back(text.substr(offsetOfLine(text, line)).split('\n').first.trim().str() + "\n");
  }
  return alternativeSources(job, std::move(texts));
}

static Pass linePass(const std::string &file) {
  return {Order::Chunks, [file](const Job &job) -> Expected<EditSet> {
            if (!job.files.contains(file))
              return EditSet();
            StringRef text = job.files.at(file);
            std::vector<Edit> edits;
            for (StringRef line : splitLines(text)) {
              size_t begin = line.data() - text.data();
              edits.push_back({{begin, std::min(text.size() - 1, text.find('\n', begin)) + 1}});
            }
            return editSetOf(job, file, std::move(edits));
          }};
}

Passes textPasses(const std::string &file) {
  auto ranked = [file](auto editsOf) -> Pass {
    return {Order::Ranked, [=](const Job &job) -> Expected<EditSet> {
              if (!job.files.contains(file))
                return EditSet();
              return rankedBySaving(job, file, editsOf(Tokens(job.files.at(file))));
            }};
  };
  return {ranked(statementRemovals), linePass(file), ranked(listItemRemovals),
          ranked(bracketEdits)};
}

} // namespace gpurepro::reducer
