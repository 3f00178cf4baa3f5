#include "reproducer/steps/reduce/text/lists.h"

namespace gpurepro::reducer {
namespace {

/// A `<` with a space on each side is taken for a comparison.
bool opensAngle(const Tokens &tokens, size_t index) {
  return tokens[index] == "<" && tokens.isWord(index - 1) && tokens[index + 1] != "<" &&
         tokens[index + 1] != "=" &&
         (tokens.touchesNext(index - 1) || tokens.touchesNext(index) ||
          tokens[index - 1] == "template");
}

} // namespace

Patch replacing(const Tokens &tokens, Run run, std::string text) {
  return {tokens.at(run.first).begin, tokens.at(run.end - 1).end, std::move(text)};
}

std::optional<size_t> closingAngle(const Tokens &tokens, size_t open) {
  // Without a limit, a long list of comparisons would take quadratic time.
  constexpr size_t mostSteps = 2000;
  if (!opensAngle(tokens, open))
    return std::nullopt;
  size_t depth = 1;
  for (size_t index = open + 1, steps = 0; index < tokens.size() && steps < mostSteps;
       index = tokens.next(index), ++steps) {
    StringRef token = tokens[index];
    if (token == ";" || tokens.at(index).partner < index)
      break;
    depth += opensAngle(tokens, index);
    if (token == ">" && !(tokens[index + 1] == "=" && tokens.touchesNext(index)) && --depth == 0)
      return index;
  }
  return std::nullopt;
}

std::vector<Run> itemsBetween(const Tokens &tokens, size_t open, size_t close) {
  std::vector<Run> items;
  size_t first = open + 1;
  for (size_t index = first; index < close; index = tokens.next(index)) {
    if (std::optional<size_t> angle = closingAngle(tokens, index); angle && *angle < close)
      index = *angle;
    else if (tokens[index] == "," && first < index)
      items.push_back({std::exchange(first, index + 1), index});
  }
  if (first < close)
    items.push_back({first, close});
  return items;
}

Patch itemRemoval(const Tokens &tokens, const std::vector<Run> &items, size_t index) {
  Run item = items[index];
  if (index + 1 < items.size())
    return {tokens.at(item.first).begin, tokens.at(items[index + 1].first).begin};
  return replacing(tokens, {index > 0 ? items[index - 1].end : item.first, item.end});
}

} // namespace gpurepro::reducer
