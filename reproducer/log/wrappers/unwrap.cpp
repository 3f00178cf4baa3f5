#include "reproducer/log/wrappers/wrappers.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {

// Each wrapper declines text in which another is evidently the outer one, and after any change the
// table is tried from the top. Those that guess most come last.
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
