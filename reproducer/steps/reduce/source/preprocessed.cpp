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
    {"", "exit"}, // cudafe++ gives each device function a host body that calls `exit`.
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

/// A library that is installed beside the system's headers, but that not every machine has.
bool isThirdParty(StringRef file) {
  static const LazyRE2 installed = {R"(/usr(?:/local)?/include/([^/]+)/.*)"};
  static const LazyRE2 everywhere = {
      R"(c\+\+|.*-linux-.*|sys|bits|gnu|linux|asm.*|net.*|arpa|hip.*|hsa|roc.*|thrust|cub|cuda|crt|nv|cooperative_groups)"};
  std::string folder;
  return RE2::FullMatch(normalized(file), *installed, &folder) &&
         !RE2::FullMatch(folder, *everywhere);
}

/// The C library's headers, and `<new>`. nvcc includes some for the device's pass alone, so an
/// inlined copy would clash there.
bool isNeverInlined(StringRef file) {
  static const LazyRE2 header = {
      R"(/usr/include/(?:[^/]*-linux-[^/]*/)?(?:sys/)?[^/]+\.h$|/(?:gcc|clang)/.*\d/include/std\w+\.h$|/c\+\+/(?:[^/]+/)?(?:new|stdlib\.h|bits/exception\.h)$)"};
  return occurs(file, *header);
}

/// Headers wrap nearly every declaration in these, and no failure needs them.
bool isCosmeticPragma(StringRef line) {
  static const LazyRE2 pragma = {
      R"(#pragma (?:(?:GCC|clang) (?:diagnostic|visibility|system_header)|nv_diag|once|region|endregion))"};
  return line.starts_with("#") && occurs(line, *pragma);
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

bool hasLineMarkers(StringRef text) {
  static const LazyRE2 marker = {R"((?m)^# \d+ "[^"\n]*" [12])"};
  return occurs(text, *marker);
}

class Preprocessed::Reader {
public:
  Reader(Preprocessed &result, const Job &job, Inlining inlining)
      : result(result), job(job), inlining(inlining),
        isSelfContained(job.files.contains(job.source) &&
                        hasLineMarkers(job.files.at(job.source))) {}

  void read(StringRef output) {
    for (StringRef line : llvm::split(output, '\n')) {
      StringRef rest = line;
      if (!rest.consume_front("#") || rest.starts_with("pragma")) {
        readText(line);
      } else if (rest.consume_front(" ") && !rest.consumeInteger(10, lineNumber)) {
        auto [file, flags] = rest.split('"').second.rsplit('"');
        enter(file, flags);
        continue;
      } else if (rest.consume_front("define ")) {
        // Clang's wrappers redefine `__host__` for a while, and the output does not show it
        // restored.
        macros.try_emplace(
            rest.take_until([](char letter) { return letter == ' ' || letter == '('; }), rest);
      } else if (rest.starts_with("include") && projectFile && !isSelfContained) {
        readInclude(llvm::join(llvm::split(line.split("/*").first.rtrim(), "_next "), " "));
      }
      ++lineNumber;
    }
    result.keywordMacros = isSelfContained ? "" : keywordDefinitions(macros);
    result.definesClangCuda = macros.contains("__CUDA__");
    // The value is a year and a month, as in 201703L. A draft's is a little after the last
    // standard's.
    unsigned date = 0;
    if (StringRef value = macros.lookup("__cplusplus").split(' ').second;
        !value.consumeInteger(10, date))
      result.standardYear = date <= 201103   ? 11
                            : date <= 201402 ? 14
                            : date <= 201703 ? 17
                            : date <= 202002 ? 20
                                             : 23;
  }

private:
  enum class Origin { Project, Toolkit, Runtime };
  struct OpenFile {
    StringRef name;
    Origin origin = Origin::Project;
  };

  Origin originOf(StringRef file) const {
    const OpenFile &includer = open.back();
    if (job.files.contains(normalized(file)))
      return Origin::Project;
    if (isSelfContained)
      return Origin::Project;
    if (includer.origin == Origin::Runtime || includer.name.starts_with("<") ||
        file.starts_with("<") || endsInPath(file, "hip/hip_runtime.h") || isNeverInlined(file))
      return Origin::Runtime;
    return includer.origin == Origin::Project && isThirdParty(file) ? Origin::Project
                                                                    : Origin::Toolkit;
  }

  void enter(StringRef file, StringRef flags) {
    StringRef flag = flags.trim().take_front();
    bool isNew = flag == "1";
    if (isNew)
      open.push_back({file, originOf(file)});
    else if (flag == "2" && open.size() > 1)
      open.pop_back();
    else if (file == open.back().name)
      return;
    open.back().name = file;
    Origin origin = open.back().origin;
    result.hasToolkitText |= origin == Origin::Toolkit;
    bool isOwn = origin == Origin::Project ||
                 (origin == Origin::Toolkit && inlining == Inlining::AllButRuntime);
    projectFile = isOwn ? &result.lineOffsets[normalized(file)] : nullptr;
    if (isOwn && isNew) {
      inlined.insert(file);
      std::erase_if(result.includeLines, [&](StringRef line) {
        return line == lastInclude && endsInPath(file, headerOf(line));
      });
    }
    if (isOwn)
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
    if (isCosmeticPragma(line))
      return;
    projectFile->try_emplace(lineNumber, result.projectText.size());
    std::string text = llvm::join(llvm::split(line, shield), "");
    // Only the job's files were shielded.
    static const LazyRE2 keyword = {R"(__attribute__\(\((global|device|host|shared|constant)\)\))"};
    if (line.contains("__attribute__") && !isSelfContained && macros.contains("__global__"))
      RE2::GlobalReplace(&text, *keyword, "__\\1__");
    result.projectText += text + "\n";
    if (open.size() == 1)
      result.mainLines.push_back(result.projectText.find_last_not_of(" \t\n"));
  }

  void readInclude(StringRef line) {
    std::string header = headerOf(line);
    auto isHeader = [&](const auto &file) { return endsInPath(file, header); };
    static const LazyRE2 runtime = {
        R"(#include <(?:(?:sys/)?\w+|hip/hip_runtime)\.h>|#include <new>|#include "hip/hip_runtime.h")"};
    if ((inlining == Inlining::AllButRuntime && !matches(line, *runtime)) ||
        llvm::any_of(llvm::make_first_range(job.files), isHeader) ||
        llvm::any_of(inlined, isHeader))
      return;
    lastInclude = llvm::is_contained(result.includeLines, line) ? "" : line.str();
    addOnce(result.includeLines, line.str());
    include = llvm::find(result.includeLines, line) - result.includeLines.begin();
  }

  Preprocessed &result;
  const Job &job;
  Inlining inlining;
  /// True for a source that already holds its headers' text.
  bool isSelfContained;
  llvm::StringMap<StringRef> macros;
  std::vector<OpenFile> open = {{}};
  std::set<StringRef> inlined;
  std::string lastInclude;
  unsigned lineNumber = 0;
  std::map<unsigned, size_t> *projectFile = nullptr;
  std::optional<size_t> include;
};

Preprocessed::Preprocessed(StringRef output, const Job &job, Inlining inlining) {
  regions.emplace_back();
  Reader(*this, job, inlining).read(output);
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

} // namespace gpurepro::reducer
