// A source file after its own compiler's preprocessor, parted into what the project wrote and what
// the toolkit and the system supplied. Only the first is reduced. The second is cut, for each
// candidate, to the declarations in use, which is what makes a test take milliseconds.
#pragma once

#include "reproducer/reduce/source/declarations.h"
#include "reproducer/replay/job.h"

#include "llvm/ADT/StringMap.h"

namespace gpurepro::reducer {

/// `job` with `__global__` and its kin renamed, so that they come through the preprocessor whole.
Job shieldKeywords(Job job);

class Preprocessed {
public:
  /// `output` is that of `-E -dD -dI` on the shielded `job`.
  Preprocessed(StringRef output, const Job &job);
  Preprocessed(const Preprocessed &) = delete;

  /// The project's source and headers as one text, with no macros or includes.
  const std::string &project() const { return projectText; }
  /// Where a line of one of the job's files begins in `project()`.
  std::optional<size_t> offsetOf(StringRef file, unsigned line) const;

  /// What must come before `text` for it to compile with no includes and no implicit headers.
  std::string preludeFor(StringRef text) const;
  /// A prelude for any text.
  std::string wholePrelude() const { return libraryText + keywordMacros; }
  /// Tells one whole prelude from another.
  std::string key() const { return std::to_string(libraryHash); }
  /// Whether a prelude takes longer to compile than a compiler takes to start.
  static bool isHeavy(StringRef prelude) { return prelude.size() > 150'000; }
  /// The project's `#include` lines for library headers.
  const Strings &includes() const { return includeLines; }
  /// Those of them that declare what `text` names.
  Strings includesFor(StringRef text) const;
  /// Those that `text` needs for the mere syntax of a kernel.
  Strings runtimeIncludesFor(StringRef text) const;
  /// The declarations that `text` needs from its other includes, as a project would write them.
  std::string inlinedFor(StringRef text) const;

private:
  class Reader;
  /// A stretch of the library's text that came from one file.
  struct Region {
    size_t offset = 0;
    std::string file;
    /// The project's include that led to it; none for an implicit header.
    std::optional<size_t> include;
  };

  std::vector<Declarations::Id> namedBy(StringRef text) const;
  std::optional<size_t> includeOf(Declarations::Id id) const;

  std::string projectText;
  std::map<std::string, std::map<unsigned, size_t>> lineOffsets;
  Strings includeLines;
  std::string libraryText;
  uint64_t libraryHash = 0;
  std::vector<Region> regions;
  std::string keywordMacros;
  std::optional<Declarations> library;
};

} // namespace gpurepro::reducer
