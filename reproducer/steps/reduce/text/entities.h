// A def-use graph over spans of text, such as PTX functions or LLVM IR's globals and metadata.
//
// Take a module in which `main` calls `f`, and `g` is unused. Asked to remove `f` and `g`, `reach`
// puts `f` back and only `g` goes. Asked to remove `main` and `f`, it lets both go.
#pragma once

#include "reproducer/steps/reduce/pass.h"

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

  /// Starts an entity. `define` and `use` apply to the entity added last.
  void add(size_t begin, size_t end);
  void define(StringRef name);
  void use(StringRef name);

  size_t size() const { return spans.size(); }
  const Span &operator[](size_t entity) const { return spans[entity]; }
  llvm::ArrayRef<uint32_t> definersOf(StringRef name) const;
  /// Returns `kept` and every entity that it refers to, directly or indirectly.
  llvm::BitVector reach(llvm::BitVector kept) const;
  /// Removes the entities that are not in `kept` from `text`, and any lines left blank.
  std::string keepOnly(StringRef text, const llvm::BitVector &kept) const;

private:
  uint32_t numberOf(StringRef name);

  std::vector<Span> spans;
  /// The names used by all entities, in order. `firstUses` holds each entity's start in `uses`.
  std::vector<uint32_t> uses;
  std::vector<size_t> firstUses;
  llvm::StringMap<uint32_t> names;
  std::vector<llvm::SmallVector<uint32_t, 2>> definers;
};

/// One removal for each entity. An entity that is still referred to stays, so no name dangles.
EditSet removalsOf(const Job &job, Entities entities);

} // namespace gpurepro::reducer
