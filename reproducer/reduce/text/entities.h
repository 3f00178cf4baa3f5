// Pieces of a text that refer to each other by name: declarations, instructions, metadata.
#pragma once

#include "reproducer/reduce/pass.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringMap.h"

namespace gpurepro::reducer {

class Entities {
public:
  struct Span {
    size_t begin = 0;
    size_t end = 0;
  };

  /// Starts an entity. `define` and `use` speak of the last one started.
  void add(size_t begin, size_t end);
  void define(StringRef name);
  void use(StringRef name);

  size_t size() const { return spans.size(); }
  const Span &operator[](size_t entity) const { return spans[entity]; }
  llvm::ArrayRef<uint32_t> definersOf(StringRef name) const;
  /// `kept`, and all that those refer to, directly or not.
  llvm::BitVector reach(llvm::BitVector kept) const;
  /// `text` without the entities that are not in `kept`, nor the lines that this leaves blank.
  std::string keepOnly(StringRef text, const llvm::BitVector &kept) const;

private:
  uint32_t numberOf(StringRef name);

  std::vector<Span> spans;
  /// The names that each entity uses, one entity after another, and where each one's begin.
  std::vector<uint32_t> uses;
  std::vector<size_t> firstUses;
  llvm::StringMap<uint32_t> names;
  std::vector<llvm::SmallVector<uint32_t, 2>> definers;
};

/// Offers to remove each entity. One that the others still refer to stays, so a removal takes
/// with it what was only there for its sake, and leaves no name undefined.
Menu removalsOf(const Job &job, Entities entities);

} // namespace gpurepro::reducer
