#include "reproducer/steps/reduce/ptx_passes.h"

#include "reproducer/steps/reduce/text/edit.h"
#include "reproducer/steps/reduce/text/entities.h"
#include "reproducer/steps/reduce/text/text_passes.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

namespace gpurepro::reducer {
namespace {

/// The directives that end with their line.
constexpr std::array headerDirectives = {"version", "target", "address_size"};
constexpr std::array debugDirectives = {"file", "loc"};
constexpr std::array stateSpaces = {"reg", "param", "local", "shared", "const", "global"};

bool isDirective(const Tokens &tokens, size_t index, const auto &names) {
  return tokens[index] == "." && llvm::is_contained(names, tokens[index + 1]);
}

bool isName(const Tokens &tokens, size_t index) {
  return tokens.isWord(index) && tokens[index - 1] != ".";
}

bool isLabel(const Tokens &tokens, size_t index) {
  return tokens.isWord(index) && tokens[index + 1] == ":";
}

/// The index after the directive, statement or function that begins at `first`.
size_t endOfItem(const Tokens &tokens, size_t first, bool inFunction) {
  size_t index = first;
  if (isDirective(tokens, first, headerDirectives) || isDirective(tokens, first, debugDirectives)) {
    size_t lineEnd = tokens.text().find('\n', tokens.at(first).begin);
    while (index < tokens.size() && tokens.at(index).begin < lineEnd)
      ++index;
    return index;
  }
  if (isLabel(tokens, first) && tokens[first + 3] != "callprototype")
    return first + 2;
  for (; index < tokens.size() && tokens[index] != ";"; index = tokens.next(index))
    if (inFunction ? tokens[index] == "}" : tokens[index] == "{" && tokens[index - 1] != "=")
      return std::max(first + 1, inFunction ? index : tokens.next(index));
  return std::min(index + 1, tokens.size());
}

/// Reads a module's functions, variables and debug sections.
Entities readModule(const Tokens &tokens) {
  Entities entities;
  for (size_t first = 0, end = 0; first < tokens.size(); first = end) {
    end = endOfItem(tokens, first, false);
    if (isDirective(tokens, first, headerDirectives))
      continue;
    entities.add(tokens.at(first).begin, tokens.at(end - 1).end);
    size_t name = first;
    while (name < end && !isName(tokens, name))
      name = tokens.next(name);
    entities.define(tokens[first + 1] == "file" ? ".file" : tokens[name]);
    for (size_t index = first; index < end; ++index)
      if (tokens[index] == "loc" || (isName(tokens, index) && tokens[index - 1] != "%"))
        entities.use(tokens[index] == "loc" ? ".file" : tokens[index]);
  }
  return entities;
}

void readStatement(const Tokens &tokens, size_t first, size_t end, const std::string &scope,
                   Entities &entities) {
  entities.add(tokens.at(first).begin, tokens.at(end - 1).end);
  bool declares = isLabel(tokens, first) || isDirective(tokens, first, stateSpaces);
  for (size_t index = first; index < end; ++index) {
    if (!isName(tokens, index))
      continue;
    if (declares) {
      entities.define(scope + tokens[index].str());
      continue;
    }
    entities.use(scope + tokens[index].str());
    // `%r<9>` declares `%r0` to `%r8`.
    entities.use(scope + tokens[index].rtrim("0123456789").str());
  }
}

/// Reads the labels, declarations and instructions of every function body.
Entities readBodies(const Tokens &tokens) {
  Entities entities;
  for (size_t item = 0, end = 0; item < tokens.size(); item = end) {
    end = endOfItem(tokens, item, false);
    if (tokens[end - 1] != "}" || tokens[item + 1] == "section")
      continue;
    std::string scope = std::to_string(item) + " ";
    for (size_t first = tokens.at(end - 1).partner + 1, last = 0; first < end - 1; first = last) {
      bool isBrace = tokens[first] == "{" || tokens[first] == "}";
      last = isBrace ? first + 1 : endOfItem(tokens, first, true);
      if (!isBrace)
        readStatement(tokens, first, last, scope, entities);
    }
  }
  return entities;
}

/// Removes comments, blank lines and empty scopes.
std::string tidied(StringRef text) {
  Tokens tokens(text);
  std::string result;
  for (size_t index = 0, done = 0; index < tokens.size(); ++index) {
    bool isEmptyScope = tokens[index] == "{" && tokens[index + 1] == "}" &&
                        llvm::is_contained({";", "{", "}", ":"}, tokens[index - 1]);
    if (isEmptyScope) {
      done = tokens.at(++index).end;
      continue;
    }
    StringRef gap = text.slice(done, tokens.at(index).begin);
    StringRef blanks = gap.substr(gap.rtrim(" \t").size());
    if (!result.empty() && !(result.ends_with('(') && tokens[index] == ")"))
      result += gap.contains('\n') ? "\n" + blanks.str() : gap.empty() ? "" : " ";
    result += tokens[index];
    done = tokens.at(index).end;
  }
  return result.empty() ? result : result + "\n";
}

Expected<EditSet> offerTidying(const Job &job) {
  return alternativeSources(job, {tidied(sourceText(job))});
}

Expected<EditSet> offerParameters(const Job &job) {
  Tokens tokens(sourceText(job));
  llvm::StringMap<size_t> mentions;
  for (size_t index = 0; index < tokens.size(); ++index)
    ++mentions[tokens[index]];
  std::vector<Edit> edits = listItemRemovals(tokens);
  std::erase_if(edits, [&](const Edit &edit) {
    Tokens item(tokens.text().slice(edit[0].begin, edit[0].end));
    return llvm::any_of(llvm::seq(item.size()), [&](size_t index) {
      return isName(item, index) && mentions[item[index]] > 1;
    });
  });
  EditSet editSet = editSetOf(job, job.source, std::move(edits));
  // Removing several parameters at once may leave a comma before the closing parenthesis.
  editSet.apply = [apply = editSet.apply](const Choice &choice) -> Candidate {
    Job result = *TRY(apply(choice));
    Tokens left(sourceText(result));
    Edit commas;
    for (size_t index = 0; index < left.size(); ++index)
      if (left[index] == "," && left[index + 1] == ")")
        commas.push_back({left.at(index).begin, left.at(index).end});
    return withText(result, result.source, tidied(patched(left.text(), commas)));
  };
  return editSet;
}

} // namespace

Expected<EditSet> ptxShortcuts(const Job &job, const Signature &hint) {
  StringRef text = sourceText(job);
  Entities module = readModule(Tokens(text));
  size_t line = offsetOfLine(text, hint.line);
  llvm::BitVector pointedAt(module.size());
  for (size_t entity = 0; entity < module.size(); ++entity)
    if (line < module[entity].end && text.find('\n', line) >= module[entity].begin)
      pointedAt.set(entity);
  for (size_t entity : module.definersOf(hint.function))
    pointedAt.set(entity);
  Strings texts = {tidied(module.keepOnly(text, llvm::BitVector(module.size())))};
  if (pointedAt.any())
    texts.push_back(tidied(module.keepOnly(text, module.reach(pointedAt))));
  return alternativeSources(job, std::move(texts));
}

Passes ptxPasses() {
  Pass functions = {Order::Chunks, [](const Job &job) {
                      return removalsOf(job, readModule(Tokens(sourceText(job))));
                    }};
  return {keepingOneSlice(functions),
          functions,
          {Order::Ranked, offerTidying},
          {Order::Chunks,
           [](const Job &job) { return removalsOf(job, readBodies(Tokens(sourceText(job)))); }},
          {Order::Chunks, offerParameters}};
}

} // namespace gpurepro::reducer
