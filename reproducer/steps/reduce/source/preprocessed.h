// A preprocessed source, split by its line markers into the text to reduce and the headers that
// every installation of the toolchain has.
//
//   # 1 "/toolkit/lib.h"   struct vec {}; int other();    library: each release has its own
//   # 2 "a.cu"             __global__ void k(vec v) {}    project
//
// Each candidate is compiled after a prelude of just the library declarations that it names, here
// `struct vec {};`, so a test takes milliseconds.
#pragma once

#include "backends/drivers/job.h"
#include "reproducer/steps/reduce/source/declarations.h"

#include "llvm/ADT/StringMap.h"

namespace gpurepro::reducer {

/// Renames `__global__` and similar macros in `job`, so that the preprocessor does not expand them.
Job shieldKeywords(Job job);

/// Whether a text has been through a preprocessor, or through Clang's rewriting of includes.
bool hasLineMarkers(StringRef text);

/// What counts as the project. Its own files and third-party libraries always do.
enum class Inlining {
  ThirdParty,
  /// Also toolkit and standard headers, apart from those that every GPU source gets.
  AllButRuntime,
};

class Preprocessed {
public:
  /// `output` is that of `-E -dD -dI` on the shielded `job`.
  Preprocessed(StringRef output, const Job &job, Inlining inlining);
  Preprocessed(const Preprocessed &) = delete;

  /// The project's source and headers as one text, with no macros or includes.
  const std::string &project() const { return projectText; }
  /// Where a line of one of the job's files begins in `project()`.
  std::optional<size_t> offsetOf(StringRef file, unsigned line) const;

  /// Where each line of the source file itself ends in `project()`.
  const std::vector<size_t> &mainFileLines() const { return mainLines; }

  /// The library declarations and macros that `text` needs to compile without any header.
  std::string preludeFor(StringRef text) const;
  /// The whole library, which serves as a prelude for any text.
  std::string wholePrelude() const { return libraryText + keywordMacros; }
  /// A hash of the library text, for caching a precompiled prelude.
  std::string key() const { return std::to_string(libraryHash); }
  /// Whether a prelude takes longer to compile than a compiler takes to start.
  static bool isHeavy(StringRef prelude) { return prelude.size() > 150'000; }
  /// The project's `#include` lines for library headers.
  const Strings &includes() const { return includeLines; }
  /// The includes that declare the names in `text`.
  Strings includesFor(StringRef text) const;
  /// The includes that `text` needs just to define a kernel, such as HIP's runtime header.
  Strings runtimeIncludesFor(StringRef text) const;
  /// Whether `Inlining::AllButRuntime` would add to the project.
  bool hasMoreToInline() const { return hasToolkitText; }
  /// Whether a candidate may use `__global__`.
  bool definesKeywords() const { return !keywordMacros.empty(); }
  bool isForClangCuda() const { return definesClangCuda; }
  /// The year of the C++ standard, without its century.
  unsigned standard() const { return standardYear; }

private:
  class Reader;
  /// A stretch of the library's text that came from one file.
  struct Region {
    size_t offset = 0;
    std::string file;
    /// The project's `#include` that brought the file in; none for an implicit header.
    std::optional<size_t> include;
  };

  std::vector<Declarations::Id> namedBy(StringRef text) const;
  std::optional<size_t> includeOf(Declarations::Id id) const;

  std::string projectText;
  std::map<std::string, std::map<unsigned, size_t>> lineOffsets;
  std::vector<size_t> mainLines;
  Strings includeLines;
  std::string libraryText;
  uint64_t libraryHash = 0;
  std::vector<Region> regions;
  std::string keywordMacros;
  bool hasToolkitText = false;
  bool definesClangCuda = false;
  unsigned standardYear = 20;
  std::optional<Declarations> library;
};

} // namespace gpurepro::reducer
