#include "reproducer/steps/reduce/text/edit.h"

#include "reproducer/steps/reduce/text/statements.h"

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

/// Identifies an edit by the statements at the ends of each patch and a little text around them.
/// The key ignores the inside of a replaced body, so removing a function is not tested again after
/// each of its statements goes. It has a declaration's whole head, since templates begin alike.
uint64_t keyOf(const Tokens &tokens, llvm::ArrayRef<uint64_t> names, const Edit &edit) {
  constexpr size_t context = 16;
  StringRef text = tokens.text();
  uint64_t key = 0;
  for (const Patch &patch : edit) {
    StringRef old = text.slice(patch.begin, patch.end).ltrim();
    size_t head = old.starts_with("template") || old.contains('{') ? old.find_first_of("{;") : 0;
    for (StringRef part : {text.take_front(patch.begin).rtrim().take_back(context / 8),
                           old.take_front(std::max(context, head)),
                           text.substr(patch.end).ltrim().take_front(context / 4),
                           StringRef(patch.text).take_front(2 * context)})
      key = key * 31 + llvm::xxh3_64bits(part);
    for (size_t offset : {patch.begin, patch.end - !old.empty()})
      key = key * 31 + names[tokens.indexAt(offset)];
  }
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

EditSet editSetOf(const Job &job, const std::string &file, std::vector<Edit> edits) {
  auto base = std::make_shared<const Job>(job);
  auto offered = std::make_shared<const std::vector<Edit>>(std::move(edits));
  EditSet editSet = {.count = offered->size()};
  editSet.apply = [=](const Choice &choice) -> Candidate {
    Edit patches;
    for (size_t index : choice)
      llvm::append_range(patches, (*offered)[index]);
    return withText(*base, file, patched(base->files.at(file), std::move(patches)));
  };
  editSet.clash = [=](size_t one, size_t other) {
    return overlap((*offered)[one], (*offered)[other]);
  };
  Tokens tokens(job.files.at(file));
  std::vector<uint64_t> names = statementNames(tokens);
  for (const Edit &edit : *offered)
    editSet.keys.push_back(keyOf(tokens, names, edit));
  return editSet;
}

EditSet rankedBySaving(const Job &job, const std::string &file, std::vector<Edit> edits) {
  Tokens tokens(job.files.at(file));
  std::multimap<ptrdiff_t, Edit, std::greater<>> ranked;
  for (Edit &edit : edits)
    ranked.emplace(savingOf(tokens, edit), std::move(edit));
  llvm::move(llvm::make_second_range(ranked), edits.begin());
  return editSetOf(job, file, std::move(edits));
}

} // namespace gpurepro::reducer
