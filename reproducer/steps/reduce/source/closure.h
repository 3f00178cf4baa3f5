// Cuts a text down to what its roots need. No candidate takes a new parse.
#pragma once

#include "reproducer/steps/reduce/source/use_graph.h"
#include "reproducer/steps/reduce/text/patch.h"

#include "llvm/ADT/BitVector.h"

namespace gpurepro::reducer {

/// Thread-safe.
class Closures {
public:
  Closures(std::string text, UseGraph graph);

  struct Wish {
    /// These stay, beside the units that the graph's own rules keep.
    std::vector<UnitId> roots;
    /// These stay only where another unit needs them.
    std::vector<UnitId> cuts;
    Caution caution = Caution::Low;
  };
  struct Closure {
    llvm::BitVector kept;
    /// For each unit: its own bytes, and those of the units that were first reached through it.
    std::vector<size_t> weights;
  };

  Closure close(const Wish &wish) const;
  std::string textOf(const Wish &wish) const;

  const std::string &text() const { return source; }
  /// Tells a unit from others after the text around it and inside it has changed.
  uint64_t keyOf(UnitId id) const;
  /// The units with text that `wish` leaves out, in the order of the text.
  std::vector<UnitId> droppedBy(const Wish &wish) const;
  /// The units that the graph keeps unconditionally, such as kernels.
  std::vector<UnitId> roots() const;
  /// Those, the wish's own roots, and the units inside any of them.
  llvm::BitVector insideRoots(const Wish &wish) const;
  /// The units that a cut may remove, the lightest first, with their weights.
  std::vector<std::pair<size_t, UnitId>> cuttable(const Wish &wish) const;
  /// Removes the innermost statement at each offset, whatever needs it.
  Edit withoutStatementsAt(llvm::ArrayRef<size_t> offsets) const;
  /// The innermost unit that holds the byte.
  std::optional<UnitId> unitAt(size_t offset) const;

private:
  bool hasText(UnitId id) const { return graph.units[id].begin < graph.units[id].end; }

  std::string source;
  UseGraph graph;
  /// The units with text, in its order.
  std::vector<UnitId> written;
  /// For each unit, the rules that wait for it.
  std::vector<std::vector<uint32_t>> waiting;
  /// For each unit, its bytes less those of the units inside it.
  std::vector<size_t> ownBytes;
  std::vector<std::optional<UnitId>> parents;
};

} // namespace gpurepro::reducer
