#include "reproducer/reduce/source/source_passes.h"

#include "reproducer/reduce/text/edit.h"
#include "reproducer/reduce/text/text_passes.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/xxhash.h"

namespace gpurepro {
namespace {

using Candidate = Expected<std::optional<Job>>;
using Id = Declarations::Id;

const std::string &textOf(const Job &job) { return job.files.at(job.source); }

/// A text with its declarations, for menus to share.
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

/// `using a::b;` for each qualified name on `line` that ends in a word which `message` has.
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

// Where Clang itself crashes, the edits that need no parse go on, unchecked.
Expected<Parsed> SourcePasses::parse(const std::string &text, Wanted wanted) const {
  ParseRequest request = {library.preludeFor(text), text, isHip, wanted, hintIn(text)};
  return TRY(answerIfAny(workers.call(clangWorker(), request))).value_or(Parsed());
}

Expected<std::string> SourcePasses::formatted(const std::string &text) const {
  std::string tidy =
      TRY(answerIfAny(workers.call(clangWorker(), FormatRequest{text}))).value_or(text);
  return StringRef(tidy).trim().empty() ? "" : StringRef(tidy).trim().str() + "\n";
}

Menu SourcePasses::wellFormed(Menu menu, Strings known) const {
  menu.apply = [this, apply = menu.apply,
                known = std::move(known)](const Choice &choice) -> Candidate {
    std::optional<Job> job = TRY(apply(choice));
    if (job && !std::ranges::includes(known, TRY(parse(textOf(*job), Wanted::Errors)).errors))
      job.reset();
    return job;
  };
  return menu;
}

Menu SourcePasses::shortcuts(const Job &job) const {
  Outline outline(textOf(job));
  const Declarations &declarations = outline.declarations;
  Strings texts = quotedNames(hintLine, message);
  std::vector<Id> wanted;
  if (std::optional<size_t> hint = hintIn(outline.text); hint && declarations.at(*hint)) {
    wanted.push_back(*declarations.at(*hint));
    texts.push_back(declarations.cut(wanted));
  }
  for (Id id = 0; id < declarations.size(); ++id)
    if (declarations.isKernel(id))
      wanted.push_back(id);
  addOnce(texts, declarations.cut(wanted));
  return alternatives(texts.size(), [job, texts](size_t index) -> Candidate {
    return withText(job, job.source, texts[index]);
  });
}

Expected<Menu> SourcePasses::probes(const Job &job) const {
  Parsed parsed = TRY(parse(textOf(job), Wanted::Probes));
  if (std::optional<size_t> hint = hintIn(textOf(job)))
    std::ranges::stable_partition(parsed.probes, [&](const Probe &probe) {
      return probe.begin <= *hint + hintLine.size() && *hint < probe.end;
    });
  Menu menu = alternatives(
      parsed.probes.size(),
      [job, probes = parsed.probes, tokens = countTokens(job)](size_t index) -> Candidate {
        Outline outline(patched(textOf(job), {probes[index].insertion}));
        Id probe = outline.declarations.size() - 1;
        while (probe > 0 && outline.declarations.isNamespace(probe))
          --probe;
        Job cut = withText(job, job.source, outline.declarations.cut({probe}));
        return countTokens(cut) < tokens ? std::optional(cut) : std::nullopt;
      });
  for (const Probe &probe : parsed.probes)
    menu.keys.push_back(llvm::xxh3_64bits(probe.insertion.text));
  return wellFormed(std::move(menu), std::move(parsed.errors));
}

Expected<Menu> SourcePasses::roots(const Job &job) const {
  auto outline = std::make_shared<const Outline>(textOf(job));
  std::vector<Id> all = outline->declarations.roots();
  return Menu{all.size() > 1 ? all.size() : 0, [=](const Choice &dropped) -> Candidate {
                std::vector<Id> kept;
                for (auto [index, id] : llvm::enumerate(all))
                  if (!std::ranges::binary_search(dropped, index))
                    kept.push_back(id);
                Job cut = withText(job, job.source, outline->declarations.cut(kept));
                return countTokens(cut) < countTokens(job) ? std::optional(cut) : std::nullopt;
              }};
}

Expected<Menu> SourcePasses::structure(const Job &job) const {
  Parsed parsed = TRY(parse(textOf(job), Wanted::Edits));
  llvm::append_range(parsed.edits, statementRemovals(Tokens(textOf(job))));
  rankBySaving(textOf(job), parsed.edits);
  return wellFormed(menuOf(job, job.source, std::move(parsed.edits)), std::move(parsed.errors));
}

Expected<Menu> SourcePasses::details(const Job &job) const {
  constexpr size_t longestRun = 3;
  Tokens tokens(textOf(job));
  std::vector<Edit> edits = tokenRemovals(tokens, longestRun);
  llvm::append_range(edits, listItemRemovals(tokens));
  llvm::append_range(edits, bracketEdits(tokens));
  rankBySaving(textOf(job), edits);
  return wellFormed(menuOf(job, job.source, std::move(edits)),
                    TRY(parse(textOf(job), Wanted::Errors)).errors);
}

Passes SourcePasses::all() const {
  return {{Order::Chunks, std::bind_front(&SourcePasses::roots, this)},
          {Order::Ranked, std::bind_front(&SourcePasses::probes, this)},
          {Order::Ranked, std::bind_front(&SourcePasses::structure, this)},
          {Order::Ranked, std::bind_front(&SourcePasses::details, this)}};
}

} // namespace gpurepro
