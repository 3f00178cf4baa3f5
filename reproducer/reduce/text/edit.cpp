#include "reproducer/reduce/text/edit.h"

#include "reproducer/reduce/text/tokens.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/xxhash.h"

namespace gpurepro::reducer {
namespace {

bool overlap(const Edit &first, const Edit &second) {
  return llvm::any_of(first, [&](const Patch &one) {
    return llvm::any_of(second, [&](const Patch &other) {
      return one.begin == other.begin || (one.begin < other.end && other.begin < one.end);
    });
  });
}

/// Goes by the text around the ends of each patch, so an edit keeps its key when the inside of what
/// it replaces changes: emptying a function is not worth a new test after each of its statements.
uint64_t keyOf(StringRef text, const Edit &edit) {
  constexpr size_t context = 16;
  uint64_t key = 0;
  for (const Patch &patch : edit)
    for (StringRef part : {text.take_front(patch.begin).rtrim().take_back(context / 8),
                           text.slice(patch.begin, patch.end).ltrim().take_front(context),
                           text.substr(patch.end).ltrim().take_front(context / 4),
                           StringRef(patch.text).take_front(2 * context)})
      key = key * 31 + llvm::xxh3_64bits(part);
  return key;
}

ptrdiff_t savingOf(const Tokens &tokens, const Edit &edit) {
  ptrdiff_t saving = 0;
  for (const Patch &patch : edit)
    saving += static_cast<ptrdiff_t>(tokens.indexAt(patch.end) - tokens.indexAt(patch.begin) -
                                     Tokens(patch.text).size());
  return saving;
}

} // namespace

Menu editSetOf(const Job &job, const std::string &file, std::vector<Edit> edits) {
  auto base = std::make_shared<const Job>(job);
  auto offered = std::make_shared<const std::vector<Edit>>(std::move(edits));
  Menu menu = {.count = offered->size()};
  menu.apply = [=](const Choice &choice) -> Candidate {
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

Menu rankedBySaving(const Job &job, const std::string &file, std::vector<Edit> edits) {
  Tokens tokens(job.files.at(file));
  std::multimap<ptrdiff_t, Edit, std::greater<>> ranked;
  for (Edit &edit : edits)
    ranked.emplace(savingOf(tokens, edit), std::move(edit));
  llvm::move(llvm::make_second_range(ranked), edits.begin());
  return editSetOf(job, file, std::move(edits));
}

} // namespace gpurepro::reducer
