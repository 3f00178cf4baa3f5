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
  SourcePasses(Workers &workers, const Preprocessed &library, bool isHip, const Signature &hint,
               const Preprocessed &origin);

  /// Big first cuts of the whole program, cheapest first. The caller stops at the first success.
  std::vector<std::function<Expected<EditSet>(const Job &)>> firstCuts() const;
  /// The passes that keep or drop whole declarations.
  Passes coarse() const;
  /// Those, and the edits that Clang offers.
  Passes structural() const;
  /// All the passes, from the largest edits to the smallest.
  Passes all() const;
  Expected<std::string> formatted(const std::string &text) const;

private:
  /// A text is heavy if it needs so much of a library that one test takes seconds.
  enum class Weight { Light, Heavy };
  class Probes;

  Weight weightOf(StringRef text) const;
  Expected<Parsed> parse(const std::string &text, Wanted wanted) const;
  /// Whether Clang finds no error in `text` that `known` lacks.
  Expected<bool> isWellFormed(const std::string &text, const Strings &known) const;
  EditSet wellFormed(EditSet editSet, Strings known) const;
  /// Cuts that need no parse: keep only a name that the diagnostic quotes, the declaration that the
  /// diagnostic points at, or the kernels.
  Expected<EditSet> shortcuts(const Job &job, Weight weight) const;
  Expected<EditSet> probes(const Job &job, Wanted wanted) const;
  Expected<EditSet> roots(const Job &job) const;
  Expected<EditSet> structure(const Job &job) const;
  Expected<EditSet> details(const Job &job) const;
  std::optional<size_t> hintIn(StringRef text) const;

  Workers &workers;
  const Preprocessed &library;
  bool isHip;
  std::string message;
  /// The source line of the diagnostic. It is kept as text because cuts change line numbers.
  std::string hintLine;
};

} // namespace gpurepro::reducer
