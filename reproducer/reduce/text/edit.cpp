#include "reproducer/reduce/text/edit.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/xxhash.h"

namespace gpurepro {
namespace {

bool overlap(const Edit &first, const Edit &second) {
  return llvm::any_of(first, [&](const Patch &one) {
    return llvm::any_of(second, [&](const Patch &other) {
      return one.begin == other.begin || (one.begin < other.end && other.begin < one.end);
    });
  });
}

/// What the edit replaces and with what, and enough of what precedes it to tell twins apart.
uint64_t keyOf(StringRef text, const Edit &edit) {
  constexpr size_t context = 6;
  uint64_t key = 0;
  for (const Patch &patch : edit)
    for (StringRef part : {text.take_front(patch.begin).rtrim().take_back(context),
                           text.slice(patch.begin, patch.end), StringRef(patch.text)})
      key = key * 31 + llvm::xxh3_64bits(part);
  return key;
}

ptrdiff_t savingOf(const Edit &edit) {
  ptrdiff_t saving = 0;
  for (const Patch &patch : edit)
    saving += static_cast<ptrdiff_t>(patch.end - patch.begin - patch.text.size());
  return saving;
}

} // namespace

std::string patched(StringRef text, Edit patches) {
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

Menu menuOf(const Job &job, const std::string &file, std::vector<Edit> edits) {
  auto base = std::make_shared<const Job>(job);
  auto offered = std::make_shared<const std::vector<Edit>>(std::move(edits));
  Menu menu = {.count = offered->size()};
  menu.apply = [=](const Choice &choice) -> Expected<std::optional<Job>> {
    Edit patches;
    for (size_t index : choice)
      llvm::append_range(patches, (*offered)[index]);
    return withText(*base, file, patched(base->files.at(file), std::move(patches)));
  };
  menu.clash = [=](size_t one, size_t other) {
    return overlap((*offered)[one], (*offered)[other]);
  };
  for (const Edit &edit : *offered)
    menu.keys.push_back(keyOf(job.files.at(file), edit));
  return menu;
}

void rankBySaving(std::vector<Edit> &edits) {
  llvm::stable_sort(
      edits, [](const Edit &one, const Edit &other) { return savingOf(one) > savingOf(other); });
}

} // namespace gpurepro
