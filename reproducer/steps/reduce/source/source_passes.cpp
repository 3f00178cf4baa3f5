#include "reproducer/steps/reduce/source/source_passes.h"

#include "reproducer/steps/reduce/text/edit.h"
#include "reproducer/steps/reduce/text/text_passes.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/xxhash.h"

namespace gpurepro::reducer {
namespace {

using Id = Declarations::Id;

struct Outline {
  explicit Outline(std::string source)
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

SourcePasses::SourcePasses(Workers &workers, const Preprocessed &library, bool isHip,
                           const Signature &hint, const Preprocessed &origin)
    : workers(workers), library(library), isHip(isHip), message(hint.message) {
  StringRef text = origin.project();
  std::optional<size_t> offset = origin.offsetOf(hint.file, hint.line);
  if (!offset && !hint.function.empty())
    offset = offsetOfFunction(text, baseName(hint.function));
  if (offset)
    hintLine = text.substr(*offset).split('\n').first.trim();
}

std::optional<size_t> SourcePasses::hintIn(StringRef text) const {
  size_t offset = hintLine.empty() ? StringRef::npos : text.find(hintLine);
  return offset == StringRef::npos ? std::nullopt : std::optional(offset);
}

SourcePasses::Weight SourcePasses::weightOf(StringRef text) const {
  return Preprocessed::isHeavy(library.preludeFor(text)) ? Weight::Heavy : Weight::Light;
}

// If Clang crashes, the result is empty, and the token-level edits continue without its check.
Expected<Parsed> SourcePasses::parse(const std::string &text, Wanted wanted) const {
  ParseRequest request = {library.preludeFor(text), "", text, isHip, wanted, hintIn(text)};
  auto ask = [&]() -> Expected<Parsed> {
    return TRY(answerIfAny(workers.call(clangWorker(), request))).value_or(Parsed());
  };
  // A probe usually removes the need for the library, so precompiling it would not pay off.
  if (!Preprocessed::isHeavy(request.prelude) || wanted == Wanted::Probes ||
      wanted == Wanted::DeepProbes)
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

Expected<EditSet> SourcePasses::shortcuts(const Job &job, Weight weight) const {
  Outline outline(sourceText(job));
  const Declarations &declarations = outline.declarations;
  auto fits = [&](Id id) {
    return weight == Weight::Heavy || weightOf(declarations.cut({id})) == weight;
  };
  Strings texts = quotedNames(hintLine, message);
  std::vector<Id> wanted;
  std::optional<size_t> hint = hintIn(outline.text);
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

/// The text with all its probe kernels appended.
class SourcePasses::Probes {
public:
  Probes(const SourcePasses &passes, const Job &job, Parsed parsed)
      : passes(passes), job(job), tokens(countTokens(job)), errors(std::move(parsed.errors)) {
    std::string text = sourceText(job);
    for (const Probe &probe : parsed.probes)
      places.push_back((text += probe.text).find_last_not_of("}\n"));
    outline.emplace(std::move(text));
  }

  struct Group {
    size_t first;
    size_t end;
    Weight weight;
  };

  /// Cuts the text down to the group's probes that are well-formed and have the group's weight.
  Candidate cutTo(Group group) const {
    std::vector<Id> wanted;
    for (size_t place : llvm::ArrayRef(places).slice(group.first, group.end - group.first)) {
      TRY(checkInterrupt());
      std::optional<Id> id = outline->declarations.at(place);
      std::string text = id ? outline->declarations.cut({*id}) : "";
      if (id && passes.weightOf(text) == group.weight && TRY(passes.isWellFormed(text, errors)))
        wanted.push_back(*id);
    }
    Job cut = withText(job, job.source, outline->declarations.cut(wanted));
    return !wanted.empty() && countTokens(cut) < tokens ? std::optional(cut) : std::nullopt;
  }

private:
  const SourcePasses &passes;
  Job job;
  size_t tokens;
  Strings errors;
  std::vector<size_t> places;
  std::optional<Outline> outline;
};

Expected<EditSet> SourcePasses::probes(const Job &job, Wanted wanted) const {
  Parsed parsed = TRY(parse(sourceText(job), wanted));
  std::vector<Probe> &all = parsed.probes;
  std::optional<size_t> hint = hintIn(sourceText(job));
  size_t hinted =
      all.size() - std::ranges::stable_partition(all, [&](const Probe &probe) {
                     return hint && probe.begin <= *hint + hintLine.size() && *hint < probe.end;
                   }).size();
  // Try the probes at the diagnostic's line one by one, then the rest in about eight groups.
  constexpr size_t groups = 8;
  std::vector<Probes::Group> tried;
  std::vector<uint64_t> keys;
  for (Weight weight : {Weight::Light, Weight::Heavy})
    for (size_t first = 0, end = 0; first < all.size(); first = end) {
      end = std::min(all.size(), first + 1 + (first < hinted ? 0 : all.size() / groups));
      tried.push_back({first, end, weight});
      keys.push_back(llvm::xxh3_64bits(all[first].text) + 2 * (end - first) +
                     (weight == Weight::Heavy));
    }
  auto probes = std::make_shared<Probes>(*this, job, parsed);
  EditSet editSet =
      alternatives(tried.size(), [=](size_t index) { return probes->cutTo(tried[index]); });
  editSet.keys = std::move(keys);
  return editSet;
}

std::vector<std::function<Expected<EditSet>(const Job &)>> SourcePasses::firstCuts() const {
  return {[this](const Job &job) { return shortcuts(job, Weight::Light); },
          [this](const Job &job) { return probes(job, Wanted::Probes); },
          [this](const Job &job) { return shortcuts(job, Weight::Heavy); },
          [this](const Job &job) { return probes(job, Wanted::DeepProbes); }};
}

Expected<EditSet> SourcePasses::roots(const Job &job) const {
  auto outline = std::make_shared<const Outline>(sourceText(job));
  std::vector<Id> all = outline->declarations.roots();
  return EditSet{all.size() > 1 ? all.size() : 0, [=](const Choice &dropped) -> Candidate {
                   std::vector<Id> kept;
                   for (auto [index, id] : llvm::enumerate(all))
                     if (!std::ranges::binary_search(dropped, index))
                       kept.push_back(id);
                   Job cut = withText(job, job.source, outline->declarations.cut(kept));
                   return countTokens(cut) < countTokens(job) ? std::optional(cut) : std::nullopt;
                 }};
}

Expected<EditSet> SourcePasses::structure(const Job &job) const {
  Parsed parsed = TRY(parse(sourceText(job), Wanted::Edits));
  llvm::append_range(parsed.edits, statementRemovals(Tokens(sourceText(job))));
  return wellFormed(rankedBySaving(job, job.source, std::move(parsed.edits)),
                    std::move(parsed.errors));
}

Expected<EditSet> SourcePasses::details(const Job &job) const {
  constexpr size_t longestRun = 3;
  Tokens tokens(sourceText(job));
  std::vector<Edit> edits = tokenRemovals(tokens, longestRun);
  llvm::append_range(edits, listItemRemovals(tokens));
  llvm::append_range(edits, bracketEdits(tokens));
  return wellFormed(rankedBySaving(job, job.source, std::move(edits)),
                    TRY(parse(sourceText(job), Wanted::Errors)).errors);
}

Passes SourcePasses::coarse() const {
  return {{Order::Chunks, std::bind_front(&SourcePasses::roots, this)},
          {Order::Ranked, [this](const Job &job) { return probes(job, Wanted::Probes); }}};
}

Passes SourcePasses::structural() const {
  Passes passes = coarse();
  passes.push_back({Order::Ranked, std::bind_front(&SourcePasses::structure, this)});
  return passes;
}

Passes SourcePasses::all() const {
  Passes passes = structural();
  passes.push_back({Order::Ranked, std::bind_front(&SourcePasses::details, this)});
  return passes;
}

} // namespace gpurepro::reducer
