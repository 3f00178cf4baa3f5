// The large cuts, from a million tokens to some hundreds. Each candidate is a closure in the use
// graph of one parse, and the text is parsed again only after it has shrunk.
#pragma once

#include "reproducer/steps/reduce/search.h"
#include "reproducer/steps/reduce/source/closure.h"
#include "reproducer/steps/reduce/source/source_passes.h"

namespace gpurepro::reducer {

class Slicer {
public:
  Slicer(Reduction &reduction, const SourcePasses &source, Search &search)
      : reduction(reduction), source(source), search(search) {}

  /// Tries the text less all that it does not use. True if that shows the failure.
  Expected<bool> dropUnused();
  /// The cuts that leave every function whole: unused code and roots go, and a probe becomes the
  /// root.
  Error cutDeclarations();
  /// Those, and statements, fields, bases and computed types. Returns whether the text changed.
  Expected<bool> cutAll();

  /// While cuts are being made: whether Clang finds no new error in `job`. A stage alone may not
  /// notice one.
  Expected<bool> allows(const Job &job);

private:
  /// The graph of one text.
  struct View {
    Analysis analysis;
    Closures closures;
  };
  enum class Cuts { Roots, InsideRoots, Heavy, All };

  Expected<std::shared_ptr<const View>> viewOf(const std::string &text, Probing probing) const;
  /// The view of the best text so far. Null where Clang gives none.
  Expected<std::shared_ptr<const View>> view();
  Probing probing() const;
  Job jobOf(std::string text) const;
  /// Keeps what earlier tests showed to be needed.
  Closures::Wish pinnedWish(const Closures &closures) const;
  /// Keeps that, and the diagnostic's line.
  Closures::Wish leastWish(const Closures &closures) const;
  Expected<bool> acceptWithMainFile(const Closures &closures);
  Expected<bool> acceptWithoutErrors(std::string text);
  Expected<bool> runChunks(const EditSet &editSet);
  bool isLarge() const { return search.size() > 10'000; }
  bool isWorthIt() const;
  Error open();
  Error sweep();
  Error bisectUnused();
  Expected<bool> cut(Cuts cuts);
  Expected<bool> narrow();
  Expected<bool> fold();
  Expected<bool> changeRoot();
  Expected<std::optional<UnitId>> firstFailing(const Closures &closures,
                                               llvm::ArrayRef<UnitId> probes, size_t &spareTests,
                                               bool isKnownToFail = false);
  std::string textReaching(const Closures &closures, llvm::ArrayRef<UnitId> probes) const;

  Reduction &reduction;
  const SourcePasses &source;
  Search &search;
  std::shared_ptr<const View> latest;
  /// The errors that Clang found in the text that `view` last parsed.
  std::optional<Strings> knownErrors;
  /// The view whose unused code could not be dropped all at once.
  std::shared_ptr<const View> unswept;
  /// The keys of the units that the graph takes for unused, but the failure needs.
  llvm::DenseSet<uint64_t> pinned;
  /// The text that Clang crashed on.
  std::optional<std::string> unreadable;
  bool isCutting = false;
  bool hasSwept = false;
  /// What the last sweep needed.
  Caution caution = Caution::Low;
  /// The job's tokens when probes were last tried.
  size_t probedSize = 0;
};

} // namespace gpurepro::reducer
