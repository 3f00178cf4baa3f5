#include "reproducer/steps/reduce/text/patch.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro::reducer {

std::string patched(llvm::StringRef text, Edit patches) {
  llvm::stable_sort(patches, [](const Patch &one, const Patch &other) {
    if (one.begin != other.begin)
      return one.begin < other.begin;
    bool inserts = one.begin == one.end;
    return inserts != (other.begin == other.end) ? inserts : one.end > other.end;
  });
  std::string result;
  size_t done = 0;
  for (const Patch &patch : patches) {
    if (patch.begin < done) {
      if (patch.text.empty())
        done = std::max(done, patch.end);
      continue;
    }
    result += text.slice(done, patch.begin);
    result += patch.text;
    done = patch.end;
  }
  return result += text.substr(done);
}

} // namespace gpurepro::reducer
