// The passes over CUDA and HIP. They work on a job whose one file is a project's preprocessed text.
#pragma once

#include "reproducer/diagnostics/signature.h"
#include "reproducer/steps/reduce/pass.h"
#include "reproducer/steps/reduce/source/preprocessed.h"
#include "reproducer/steps/reduce/source/syntax.h"

namespace gpurepro::reducer {

class SourcePasses {
public:
  /// Clang parses candidates against `library`. The location in `hint` refers to `origin`.
  SourcePasses(Workers &workers, const Preprocessed &library, Dialect dialect,
               const Signature &hint, const Preprocessed &origin);

  /// Cuts that need no parse and leave little of any library: keep only a name that the diagnostic
  /// quotes, the declaration that it points at, or the kernels.
  Expected<EditSet> shortcuts(const Job &job) const;
  /// Keeps or drops whole declarations by their names alone, for a text that Clang cannot read.
  Pass rootsByName() const;
  /// The edits that Clang offers, the largest first.
  Pass structure() const;
  /// Removes single tokens, list items and brackets.
  Pass details() const;

  /// None if Clang crashes on the text or takes too long.
  Expected<std::optional<Analysis>> analyze(const std::string &text, Probing probing) const;
  Expected<std::string> formatted(const std::string &text) const;
  bool needsHeavyPrelude(StringRef text) const {
    return Preprocessed::isHeavy(library.preludeFor(text));
  }
  /// The offsets of the source file's own lines, if `text` is still the whole project.
  std::vector<size_t> mainFileIn(StringRef text) const;
  /// Where the diagnostic's line is in `text`.
  std::optional<size_t> hintIn(StringRef text) const;

private:
  Expected<Parsed> parse(const std::string &text, Wanted wanted) const;
  /// Whether Clang finds no error in `text` that `known` lacks.
  Expected<bool> isWellFormed(const std::string &text, const Strings &known) const;
  EditSet wellFormed(EditSet editSet, Strings known) const;
  Workers &workers;
  const Preprocessed &library;
  const Preprocessed &origin;
  Dialect dialect;
  std::string message;
  /// The source line of the diagnostic. It is kept as text because cuts change line numbers.
  std::string hintLine;
};

} // namespace gpurepro::reducer
