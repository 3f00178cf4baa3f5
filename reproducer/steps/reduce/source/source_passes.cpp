#include "reproducer/steps/reduce/source/source_passes.h"

#include "reproducer/steps/reduce/text/edit.h"
#include "reproducer/steps/reduce/text/text_passes.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

namespace gpurepro::reducer {
namespace {

using Id = Declarations::Id;

struct Named {
  explicit Named(std::string source)
      : text(std::move(source)), declarations(text, Declarations::Lookup::Anywhere) {}
  const std::string text;
  const Declarations declarations;
};

std::string baseName(const std::string &symbol) {
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(symbol.c_str()) || !demangler.isFunction())
    return symbol;
  std::unique_ptr<char, decltype(&std::free)> name(demangler.getFunctionBaseName(nullptr, nullptr),
                                                   std::free);
  return name ? name.get() : symbol;
}

std::optional<size_t> offsetOfFunction(StringRef text, StringRef name) {
  Tokens tokens(text);
  for (size_t index = 0; index < tokens.size(); ++index)
    if (tokens[index] == name && tokens[index + 1] == "(")
      return text.rfind('\n', tokens.at(index).begin) + 1;
  return std::nullopt;
}

/// Returns `using a::b;` for each qualified name on `line` whose last part appears in `message`.
Strings quotedNames(StringRef line, StringRef message) {
  Tokens tokens(line);
  Strings texts;
  for (size_t first = 0, last = 0; first < tokens.size(); first = ++last)
    for (; tokens.isWord(last) && tokens[last + 1] == "::" && tokens.isWord(last + 2); last += 2)
      if (message.contains(tokens[last + 2]))
        addOnce(texts, "using " + tokens.slice(first, last + 3).str() + ";\n");
  return texts;
}

} // namespace

SourcePasses::SourcePasses(Workers &workers, const Preprocessed &library, Dialect dialect,
                           const Signature &hint, const Preprocessed &origin)
    : workers(workers), library(library), origin(origin), dialect(dialect), message(hint.message) {
  StringRef text = origin.project();
  std::optional<size_t> offset = origin.offsetOf(hint.file, hint.line);
  if (!offset && !hint.function.empty())
    offset = offsetOfFunction(text, baseName(hint.function));
  if (offset)
    hintLine = text.substr(*offset).split('\n').first.trim();
}

std::vector<size_t> SourcePasses::mainFileIn(StringRef text) const {
  return text == origin.project() ? origin.mainFileLines() : std::vector<size_t>();
}

std::optional<size_t> SourcePasses::hintIn(StringRef text) const {
  size_t offset = hintLine.empty() ? StringRef::npos : text.find(hintLine);
  return offset == StringRef::npos ? std::nullopt : std::optional(offset);
}

Expected<std::optional<Analysis>> SourcePasses::analyze(const std::string &text,
                                                        Probing probing) const {
  AnalysisRequest request = {library.preludeFor(text), text, dialect, probing, hintIn(text)};
  std::optional<Analysis> analysis = TRY(answerIfAny(workers.call(clangWorker(), request)));
  // Printing a probe's types may crash Clang where the graph alone does not.
  if (!analysis && probing != Probing::None)
    return analyze(text, Probing::None);
  if (analysis && !library.definesKeywords())
    for (Probe &probe : analysis->probes)
      probe.text = llvm::join(llvm::split(probe.text, "__global__"), "__attribute__((global))");
  return analysis;
}

// If Clang crashes, the result is empty, and the token-level edits continue without its check.
Expected<Parsed> SourcePasses::parse(const std::string &text, Wanted wanted) const {
  ParseRequest request = {library.preludeFor(text), "", text, dialect, wanted};
  auto ask = [&]() -> Expected<Parsed> {
    return TRY(answerIfAny(workers.call(clangWorker(), request))).value_or(Parsed());
  };
  if (!Preprocessed::isHeavy(request.prelude))
    return ask();
  request.prelude.clear();
  request.preludeKey = library.key();
  if (Parsed parsed = TRY(ask()); !parsed.lacksPrelude)
    return parsed;
  request.prelude = library.wholePrelude();
  return ask();
}

Expected<bool> SourcePasses::isWellFormed(const std::string &text, const Strings &known) const {
  return std::ranges::includes(known, TRY(parse(text, Wanted::Errors)).errors);
}

Expected<std::string> SourcePasses::formatted(const std::string &text) const {
  // Formatting takes seconds for a text that nobody would read.
  if (Preprocessed::isHeavy(text))
    return text;
  std::string tidy =
      TRY(answerIfAny(workers.call(clangWorker(), FormatRequest{text}))).value_or(text);
  return StringRef(tidy).trim().empty() ? "" : StringRef(tidy).trim().str() + "\n";
}

EditSet SourcePasses::wellFormed(EditSet editSet, Strings known) const {
  editSet.apply = [this, apply = editSet.apply,
                   known = std::move(known)](const Choice &choice) -> Candidate {
    std::optional<Job> job = TRY(apply(choice));
    if (job && !TRY(isWellFormed(sourceText(*job), known)))
      job.reset();
    return job;
  };
  return editSet;
}

Expected<EditSet> SourcePasses::shortcuts(const Job &job) const {
  if (Preprocessed::isHeavy(sourceText(job)))
    return alternativeSources(job, quotedNames(hintLine, message));
  Named named(sourceText(job));
  const Declarations &declarations = named.declarations;
  auto fits = [&](Id id) { return !needsHeavyPrelude(declarations.cut({id})); };
  Strings texts = quotedNames(hintLine, message);
  std::vector<Id> wanted;
  std::optional<size_t> hint = hintIn(named.text);
  if (std::optional<Id> pointedAt = hint ? declarations.at(*hint) : std::nullopt;
      pointedAt && fits(*pointedAt)) {
    wanted.push_back(*pointedAt);
    texts.push_back(declarations.cut(wanted));
  }
  for (Id id = 0; id < declarations.size(); ++id) {
    TRY(checkInterrupt());
    if (declarations.isKernel(id) && fits(id))
      wanted.push_back(id);
  }
  addOnce(texts, declarations.cut(wanted));
  return alternativeSources(job, std::move(texts));
}

Pass SourcePasses::rootsByName() const {
  return {Order::Chunks, [](const Job &job) -> Expected<EditSet> {
            auto named = std::make_shared<const Named>(sourceText(job));
            std::vector<Id> all = named->declarations.roots();
            return EditSet{
                all.size() > 1 ? all.size() : 0, [=](const Choice &dropped) -> Candidate {
                  std::vector<Id> kept;
                  for (auto [index, id] : llvm::enumerate(all))
                    if (!std::ranges::binary_search(dropped, index))
                      kept.push_back(id);
                  Job cut = withText(job, job.source, named->declarations.cut(kept));
                  return countTokens(cut) < countTokens(job) ? std::optional(cut) : std::nullopt;
                }};
          }};
}

Pass SourcePasses::structure() const {
  return {Order::Ranked, [this](const Job &job) -> Expected<EditSet> {
            Parsed parsed = TRY(parse(sourceText(job), Wanted::Edits));
            llvm::append_range(parsed.edits, statementRemovals(Tokens(sourceText(job))));
            return wellFormed(rankedBySaving(job, job.source, std::move(parsed.edits)),
                              std::move(parsed.errors));
          }};
}

Pass SourcePasses::details() const {
  return {Order::Ranked, [this](const Job &job) -> Expected<EditSet> {
            constexpr size_t longestRun = 3;
            Tokens tokens(sourceText(job));
            std::vector<Edit> edits = tokenRemovals(tokens, longestRun);
            llvm::append_range(edits, listItemRemovals(tokens));
            llvm::append_range(edits, bracketEdits(tokens));
            return wellFormed(rankedBySaving(job, job.source, std::move(edits)),
                              TRY(parse(sourceText(job), Wanted::Errors)).errors);
          }};
}

} // namespace gpurepro::reducer
