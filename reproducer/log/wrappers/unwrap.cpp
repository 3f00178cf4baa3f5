#include "reproducer/log/wrappers/wrappers.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {

// The functions that rely most on guessing come last.
void unwrap(Block &block) {
  constexpr int deepestStack = 16;
  constexpr bool (*wrappers[])(Block &) = {
      joinHardWraps,       dropControls,  dropFlattenedBars, cutAtPrefixes,
      joinSpackExcerpts,   dropPrefixes,  dropMarkup,        decodeEscapes,
      joinCMakeParagraphs, joinWordWraps, cutAtLineStarts,
  };
  for (int layer = 0; layer < deepestStack; ++layer)
    if (llvm::none_of(wrappers, [&](auto undo) { return undo(block); }))
      return;
}

} // namespace gpurepro
