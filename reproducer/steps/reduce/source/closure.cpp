#include "reproducer/steps/reduce/source/closure.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/xxhash.h"

namespace gpurepro::reducer {

Closures::Closures(std::string text, UseGraph given)
    : source(std::move(text)), graph(std::move(given)), waiting(graph.units.size()),
      ownBytes(graph.units.size()), parents(graph.units.size()) {
  for (auto [index, rule] : llvm::enumerate(graph.rules))
    for (UnitId id : rule.given)
      waiting[id].push_back(index);
  std::vector<UnitId> open;
  for (auto [id, unit] : llvm::enumerate(graph.units)) {
    if (!hasText(id))
      continue;
    while (!open.empty() && graph.units[open.back()].end <= unit.begin)
      open.pop_back();
    ownBytes[id] = unit.end - unit.begin;
    if (!open.empty()) {
      parents[id] = open.back();
      ownBytes[open.back()] -= ownBytes[id];
    }
    open.push_back(id);
    written.push_back(id);
  }
}

Closures::Closure Closures::close(const Wish &wish) const {
  size_t count = graph.units.size();
  Closure closure = {llvm::BitVector(count), ownBytes};
  llvm::BitVector isCut(count);
  for (UnitId id : wish.cuts)
    isCut.set(id);
  struct Step {
    UnitId unit;
    UnitId from;
  };
  std::vector<Step> steps;
  auto keep = [&](UnitId id, UnitId from) {
    if (!closure.kept[id])
      steps.push_back({id, from});
    closure.kept.set(id);
  };
  auto apply = [&](const Rule &rule, UnitId from) {
    if (rule.caution == Caution::None || (!isCut[rule.kept] && rule.caution <= wish.caution))
      keep(rule.kept, from);
  };
  std::vector<uint32_t> missing;
  for (const Rule &rule : graph.rules) {
    missing.push_back(rule.given.size());
    if (rule.given.empty())
      apply(rule, rule.kept);
  }
  for (UnitId id : wish.roots)
    if (!isCut[id])
      keep(id, id);
  // NOLINTNEXTLINE(modernize-loop-convert): the loop appends to `steps`.
  for (size_t next = 0; next < steps.size(); ++next) {
    UnitId id = steps[next].unit;
    for (UnitId needed : graph.units[id].needs)
      keep(needed, id);
    for (uint32_t rule : waiting[id])
      if (--missing[rule] == 0)
        apply(graph.rules[rule], graph.rules[rule].given.front());
  }
  for (auto [unit, from] : llvm::reverse(steps))
    if (unit != from)
      closure.weights[from] += closure.weights[unit];
  return closure;
}

std::string Closures::textOf(const Wish &wish) const {
  llvm::BitVector kept = close(wish).kept;
  std::string text;
  size_t copied = 0;
  // The end of the list item that was dropped together with its list's `:`.
  std::optional<size_t> lostColon;
  for (auto [id, unit] : llvm::enumerate(graph.units)) {
    if (!hasText(id) || unit.begin < copied)
      continue;
    bool opensList =
        unit.kind == UnitKind::ListItem && (source[unit.begin] == ':' || lostColon == unit.begin);
    if (kept[id] && !opensList)
      continue;
    text.append(source, copied, unit.begin - copied);
    copied = kept[id] ? unit.begin + 1 : unit.end;
    if (kept[id])
      text += ':';
    else if (opensList)
      lostColon = unit.end;
    else if (unit.kind == UnitKind::Body)
      text += ';';
  }
  return text.append(source, copied);
}

uint64_t Closures::keyOf(UnitId id) const {
  StringRef head = StringRef(source)
                       .slice(graph.units[id].begin, graph.units[id].end)
                       .trim()
                       .take_until([](char letter) { return letter == '{' || letter == ';'; })
                       .rtrim();
  return llvm::xxh3_64bits(head) + (parents[id] ? 31 * keyOf(*parents[id]) : 0);
}

std::vector<UnitId> Closures::droppedBy(const Wish &wish) const {
  llvm::BitVector dropped = close(wish).kept.flip();
  std::vector<UnitId> ids;
  llvm::copy_if(dropped.set_bits(), std::back_inserter(ids),
                [&](UnitId id) { return hasText(id); });
  return ids;
}

std::vector<UnitId> Closures::roots() const {
  std::vector<UnitId> ids;
  for (const Rule &rule : graph.rules)
    if (rule.given.empty() && rule.caution == Caution::Low && hasText(rule.kept))
      ids.push_back(rule.kept);
  return ids;
}

llvm::BitVector Closures::insideRoots(const Wish &wish) const {
  llvm::BitVector inside(graph.units.size());
  std::vector<UnitId> own = roots();
  for (UnitId id : llvm::concat<const UnitId>(own, wish.roots))
    inside.set(id);
  for (UnitId id : written)
    if (parents[id] && inside[*parents[id]])
      inside.set(id);
  return inside;
}

std::vector<std::pair<size_t, UnitId>> Closures::cuttable(const Wish &wish) const {
  Closure closure = close(wish);
  llvm::BitVector isOptional(graph.units.size());
  for (const Rule &rule : graph.rules)
    if (rule.caution != Caution::None && rule.caution <= wish.caution &&
        llvm::all_of(rule.given, [&](UnitId id) { return closure.kept[id]; }))
      isOptional.set(rule.kept);
  for (UnitId id : wish.roots)
    isOptional.set(id);
  std::vector<std::pair<size_t, UnitId>> weighed;
  for (UnitId id : isOptional.set_bits())
    if (hasText(id))
      weighed.emplace_back(closure.weights[id], id);
  llvm::sort(weighed);
  return weighed;
}

Edit Closures::withoutStatementsAt(llvm::ArrayRef<size_t> offsets) const {
  Edit edit;
  for (size_t offset : offsets)
    if (std::optional<UnitId> id = unitAt(offset);
        id && graph.units[*id].kind == UnitKind::Statement)
      edit.push_back({graph.units[*id].begin, graph.units[*id].end});
  return edit;
}

std::optional<UnitId> Closures::unitAt(size_t offset) const {
  auto after = std::ranges::upper_bound(written, offset, {},
                                        [&](UnitId id) { return graph.units[id].begin; });
  for (UnitId id : llvm::reverse(llvm::make_range(written.begin(), after)))
    if (offset < graph.units[id].end)
      return id;
  return std::nullopt;
}

} // namespace gpurepro::reducer
