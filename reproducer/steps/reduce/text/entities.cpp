#include "reproducer/steps/reduce/text/entities.h"

#include "reproducer/steps/reduce/text/edit.h"

namespace gpurepro::reducer {

void Entities::add(size_t begin, size_t end) {
  spans.push_back({begin, end});
  firstUses.push_back(uses.size());
}

uint32_t Entities::numberOf(StringRef name) {
  auto [entry, isNew] = names.try_emplace(name, definers.size());
  if (isNew)
    definers.emplace_back();
  return entry->second;
}

void Entities::define(StringRef name) { definers[numberOf(name)].push_back(size() - 1); }

void Entities::use(StringRef name) { uses.push_back(numberOf(name)); }

llvm::ArrayRef<uint32_t> Entities::definersOf(StringRef name) const {
  auto found = names.find(name);
  return found == names.end() ? llvm::ArrayRef<uint32_t>() : definers[found->second];
}

llvm::BitVector Entities::reach(llvm::BitVector kept) const {
  llvm::BitVector followed(definers.size());
  std::vector<uint32_t> pending(kept.set_bits_begin(), kept.set_bits_end());
  while (!pending.empty()) {
    size_t entity = pending.back();
    pending.pop_back();
    size_t lastUse = entity + 1 < size() ? firstUses[entity + 1] : uses.size();
    for (size_t use = firstUses[entity]; use < lastUse; ++use) {
      if (followed[uses[use]])
        continue;
      followed.set(uses[use]);
      for (uint32_t definer : definers[uses[use]])
        if (!kept[definer]) {
          kept.set(definer);
          pending.push_back(definer);
        }
    }
  }
  return kept;
}

std::string Entities::keepOnly(StringRef text, const llvm::BitVector &kept) const {
  Edit removals;
  for (size_t entity = 0; entity < size(); ++entity) {
    if (kept[entity])
      continue;
    auto [begin, end] = spans[entity];
    StringRef before = text.take_front(begin).rtrim(" \t");
    StringRef after = text.substr(end).ltrim(" \t\r");
    if ((before.empty() || before.ends_with("\n")) && after.consume_front("\n"))
      removals.push_back({before.size(), text.size() - after.size()});
    else
      removals.push_back({begin, end});
  }
  return patched(text, std::move(removals));
}

EditSet removalsOf(const Job &job, Entities entities) {
  auto base = std::make_shared<const Job>(job);
  auto graph = std::make_shared<const Entities>(std::move(entities));
  return {graph->size(), [=](const Choice &choice) -> Candidate {
            llvm::BitVector kept(graph->size(), true);
            for (size_t entity : choice)
              kept.reset(entity);
            return withText(*base, base->source,
                            graph->keepOnly(sourceText(*base), graph->reach(kept)));
          }};
}

} // namespace gpurepro::reducer
