#include "reproducer/steps/reduce/source/preprocessed.h"

#include "backends/support/regex.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/xxhash.h"

namespace gpurepro::reducer {
namespace {

constexpr StringRef keywords = "__global__ __device__ __host__ __shared__ __constant__ __managed__ "
                               "__forceinline__ __noinline__ __launch_bounds__ __align__ "
                               "__grid_constant__ __cluster_dims__ __maxnreg__";
constexpr StringRef shield = "gpurepro_shielded";

/// Library names that the compiler looks up implicitly when the source uses `syntax`.
struct ImplicitUse {
  StringRef syntax;
  StringRef names;
};
constexpr ImplicitUse implicitUses[] = {
    {"__global__", "hipLaunchKernel"},
    {"template", "cudaLaunchKernel"},
    {"<<<", "__cudaPushCallConfiguration __hipPushCallConfiguration"},
    {": {", "std::initializer_list"},
    {"typeid", "std::type_info"},
    {"<=>", "std::strong_ordering std::partial_ordering"},
};

std::string normalized(StringRef path) { return Path(path.str()).lexically_normal(); }

bool endsInPath(StringRef path, StringRef tail) {
  return path.consume_back(tail) && (path.empty() || path.ends_with("/"));
}

std::string headerOf(StringRef includeLine) {
  static const LazyRE2 name = {R"([<"](?:\.\.?/)*([^>"]*))"};
  return firstGroup(includeLine, *name);
}

/// The definitions of the keywords, and of the macros that those use.
std::string keywordDefinitions(const llvm::StringMap<StringRef> &macros) {
  std::string text;
  llvm::StringSet<> seen;
  llvm::SmallVector<StringRef> pending(llvm::split(keywords, ' '));
  while (!pending.empty()) {
    StringRef name = pending.pop_back_val();
    StringRef definition = macros.lookup(name);
    if (definition.empty() || !seen.insert(name).second)
      continue;
    text += "#define " + definition.str() + "\n";
    Tokens tokens(definition);
    for (size_t index = 0; index < tokens.size(); ++index)
      pending.push_back(tokens[index]);
  }
  return text;
}

} // namespace

Job shieldKeywords(Job job) {
  static const RE2 keyword("\\b(?:" + llvm::join(llvm::split(keywords, ' '), "|") + ")\\b");
  // A header that defines the keywords for other compilers must still see the real ones.
  static const LazyRE2 inCondition = {
      R"((?m)(defined[ \t(]*|^[ \t]*#[ \t]*(?:ifn?def|define|undef)[ \t]+)gpurepro_shielded)"};
  for (auto &[name, text] : job.files) {
    RE2::GlobalReplace(&text, keyword, shield.str() + "\\0");
    RE2::GlobalReplace(&text, *inCondition, "\\1");
  }
  return job;
}

class Preprocessed::Reader {
public:
  Reader(Preprocessed &result, const Job &job) : result(result), job(job) {}

  void read(StringRef output) {
    for (StringRef line : llvm::split(output, '\n')) {
      StringRef rest = line;
      if (!rest.consume_front("#") || rest.starts_with("pragma")) {
        readText(line);
      } else if (rest.consume_front(" ") && !rest.consumeInteger(10, lineNumber)) {
        enter(rest.split('"').second.rsplit('"').first);
        continue;
      } else if (rest.consume_front("define ")) {
        macros[rest.take_until([](char letter) { return letter == ' ' || letter == '('; })] = rest;
      } else if (rest.starts_with("include") && projectFile) {
        readInclude(line.split("/*").first.rtrim());
      }
      ++lineNumber;
    }
    result.keywordMacros = keywordDefinitions(macros);
  }

private:
  void enter(StringRef file) {
    if (file == currentFile)
      return;
    currentFile = file;
    std::string name = file.starts_with("/") ? "" : normalized(file);
    projectFile = job.files.contains(name) ? &result.lineOffsets[name] : nullptr;
    if (projectFile)
      include.reset();
    else
      result.regions.push_back({result.libraryText.size(), file.str(), include});
  }

  void readText(StringRef line) {
    if (line.trim().empty())
      return;
    if (!projectFile) {
      (result.libraryText += line) += '\n';
      return;
    }
    projectFile->try_emplace(lineNumber, result.projectText.size());
    result.projectText += llvm::join(llvm::split(line, shield), "") + "\n";
  }

  void readInclude(StringRef line) {
    std::string header = headerOf(line);
    if (llvm::any_of(job.files, [&](const auto &file) { return endsInPath(file.first, header); }))
      return;
    addOnce(result.includeLines, line.str());
    include = llvm::find(result.includeLines, line) - result.includeLines.begin();
  }

  Preprocessed &result;
  const Job &job;
  llvm::StringMap<StringRef> macros;
  StringRef currentFile;
  unsigned lineNumber = 0;
  std::map<unsigned, size_t> *projectFile = nullptr;
  std::optional<size_t> include;
};

Preprocessed::Preprocessed(StringRef output, const Job &job) {
  regions.emplace_back();
  Reader(*this, job).read(output);
  libraryHash = llvm::xxh3_64bits(libraryText);
  library.emplace(libraryText, Declarations::Lookup::ByLibrary);
}

std::optional<size_t> Preprocessed::offsetOf(StringRef file, unsigned line) const {
  auto lines = lineOffsets.find(normalized(file));
  if (lines == lineOffsets.end())
    return std::nullopt;
  auto after = lines->second.upper_bound(line);
  if (after == lines->second.begin())
    return std::nullopt;
  return std::prev(after)->second;
}

std::vector<Declarations::Id> Preprocessed::namedBy(StringRef text) const {
  std::vector<Declarations::Id> named = library->namedBy(Tokens(text));
  for (const ImplicitUse &use : implicitUses)
    if (text.contains(use.syntax))
      llvm::append_range(named, library->namedBy(Tokens(use.names)));
  return named;
}

std::string Preprocessed::preludeFor(StringRef text) const {
  // A large cut saves little time, and may miss a specialization that no name leads to.
  std::string cut = library->cut(namedBy(text));
  bool isMostOfIt = isHeavy(cut) && 3 * cut.size() > libraryText.size();
  return isMostOfIt ? wholePrelude() : cut + keywordMacros;
}

// Prefer a direct include of the declaration's own header, since that pulls in the least.
std::optional<size_t> Preprocessed::includeOf(Declarations::Id id) const {
  size_t offset = library->tokens().at(library->runOf(id).first).begin;
  const Region &region = *std::prev(std::ranges::upper_bound(regions, offset, {}, &Region::offset));
  for (auto [index, line] : llvm::enumerate(includeLines))
    if (region.include && endsInPath(region.file, headerOf(line)))
      return index;
  return region.include;
}

Strings Preprocessed::includesFor(StringRef text) const {
  std::set<size_t> needed;
  for (Declarations::Id id : namedBy(text))
    if (std::optional<size_t> include = includeOf(id); include && !library->isNamespace(id))
      needed.insert(*include);
  Strings lines;
  for (size_t include : needed)
    lines.push_back(includeLines[include]);
  return lines;
}

Strings Preprocessed::runtimeIncludesFor(StringRef text) const {
  return includesFor(text.contains("__global__") ? "__global__" : "");
}

std::string Preprocessed::inlinedFor(StringRef text) const {
  static const LazyRE2 keyword = {R"(__attribute__\(\((global|device|host|shared|constant)\)\))"};
  Strings runtime = runtimeIncludesFor(text);
  std::string inlined = library->cut(namedBy(text), [&](Declarations::Id id) {
    std::optional<size_t> include = includeOf(id);
    return !library->isNamespace(id) &&
           (!include || llvm::is_contained(runtime, includeLines[*include]));
  });
  RE2::GlobalReplace(&inlined, *keyword, "__\\1__");
  return inlined;
}

} // namespace gpurepro::reducer
