#include "reproducer/steps/reduce/source/slicer.h"

#include "reproducer/steps/reduce/text/edit.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace gpurepro::reducer {

/// Below this many tokens, the edits that Clang checks one by one do better than cuts.
constexpr size_t small = 300;

Job Slicer::jobOf(std::string text) const {
  return {search.best().commands, search.best().source, {{search.best().source, std::move(text)}}};
}

Expected<std::shared_ptr<const Slicer::View>> Slicer::viewOf(const std::string &text,
                                                             Probing probing) const {
  std::optional<Analysis> analysis = TRY(source.analyze(text, probing));
  if (!analysis)
    return nullptr;
  Closures closures(text, std::move(analysis->graph));
  return std::make_shared<const View>(std::move(*analysis), std::move(closures));
}

Probing Slicer::probing() const {
  bool isFrontEnd = llvm::is_contained({Stage::Cudafe, Stage::HostCompile, Stage::ClangFrontend},
                                       reduction.request.signature.stage);
  return isFrontEnd ? Probing::HostAndDevice : Probing::Device;
}

Expected<std::shared_ptr<const Slicer::View>> Slicer::view() {
  const std::string &text = sourceText(search.best());
  if (latest && latest->closures.text() == text)
    return latest;
  if (reduction.outOfTime() || text == unreadable)
    return nullptr;
  // Most of a whole library is about to go, so its probes would be wasted.
  latest =
      TRY(viewOf(text, !knownErrors && Preprocessed::isHeavy(text) ? Probing::None : probing()));
  if (!latest)
    unreadable = text;
  else
    knownErrors = latest->analysis.messages;
  return latest;
}

Expected<bool> Slicer::allows(const Job &job) {
  if (!isCutting || !knownErrors || job == search.best())
    return true;
  std::shared_ptr<const View> seen = TRY(viewOf(sourceText(job), probing()));
  if (!seen || !std::ranges::includes(*knownErrors, seen->analysis.messages))
    return false;
  latest = seen;
  return true;
}

Closures::Wish Slicer::leastWish(const Closures &closures) const {
  Closures::Wish wish = pinnedWish(closures);
  if (std::optional<size_t> hint = source.hintIn(closures.text()))
    if (std::optional<UnitId> unit = closures.unitAt(*hint))
      wish.roots.push_back(*unit);
  return wish;
}

Closures::Wish Slicer::pinnedWish(const Closures &closures) const {
  Closures::Wish wish = {.caution = caution};
  if (!pinned.empty())
    for (UnitId id : closures.droppedBy({}))
      if (pinned.contains(closures.keyOf(id)))
        wish.roots.push_back(id);
  return wish;
}

Expected<bool> Slicer::dropUnused() {
  llvm::SaveAndRestore cutting(isCutting, true);
  std::shared_ptr<const View> seen = TRY(view());
  if (!seen || seen == unswept)
    return false;
  Closures::Wish wish = leastWish(seen->closures);
  for (Caution level : {Caution::Low, Caution::Medium, Caution::High}) {
    wish.caution = level;
    Job job = jobOf(seen->closures.textOf(wish));
    bool gainsLittle = 10 * sourceText(job).size() > 9 * seen->closures.text().size();
    // The next cut drops this little unused code too, so no parse is spent on it now.
    if (level == Caution::Low && gainsLittle && isLarge() && hasSwept)
      return true;
    if (job == search.best() || (level != Caution::Low && gainsLittle) || reduction.outOfTime())
      break;
    if (TRY(search.accept(job))) {
      caution = level;
      hasSwept = true;
      return true;
    }
    if (level == Caution::Medium &&
        (TRY(acceptWithoutErrors(sourceText(job))) || TRY(acceptWithMainFile(seen->closures))))
      return true;
  }
  unswept = seen;
  return false;
}

// A front end also fails on code that nothing uses, and that is mostly the user's own.
Expected<bool> Slicer::acceptWithMainFile(const Closures &closures) {
  Closures::Wish wish = {.caution = Caution::Medium};
  for (size_t offset : source.mainFileIn(closures.text()))
    if (std::optional<UnitId> id = closures.unitAt(offset))
      wish.roots.push_back(*id);
  return !wish.roots.empty() && TRY(search.accept(jobOf(closures.textOf(wish))));
}

// Where the graph misses a use, a few statements no longer compile. The failure seldom needs those.
Expected<bool> Slicer::acceptWithoutErrors(std::string text) {
  constexpr unsigned mostRounds = 6;
  for (unsigned round = 0; round < mostRounds && !reduction.outOfTime(); ++round) {
    std::shared_ptr<const View> seen = TRY(viewOf(text, Probing::None));
    Edit removals = seen ? seen->closures.withoutStatementsAt(seen->analysis.errors) : Edit();
    if (removals.empty())
      return round > 0 && TRY(search.accept(jobOf(text)));
    text = patched(text, removals);
  }
  return false;
}

// The graph misses a use, or the failure is in code that nothing uses. Either way tests can tell.
Error Slicer::bisectUnused() {
  std::shared_ptr<const View> seen = TRY(view());
  if (!seen)
    return Error::success();
  const Closures &closures = seen->closures;
  Closures::Wish least = leastWish(closures);
  least.caution = Caution::Low;
  std::vector<UnitId> unused = closures.droppedBy(least);
  EditSet removals = {unused.size(), [&](const Choice &dropped) -> Candidate {
                        Closures::Wish wish = least;
                        for (auto [index, id] : llvm::enumerate(unused))
                          if (!std::ranges::binary_search(dropped, index))
                            wish.roots.push_back(id);
                        return jobOf(closures.textOf(wish));
                      }};
  llvm::DenseSet<uint64_t> tried;
  for (UnitId id : unused)
    tried.insert(closures.keyOf(id));
  TRY(search.run({Order::Chunks, [&](const Job &) { return removals; }}));
  if (reduction.cutShort)
    return Error::success();
  caution = Caution::Low;
  std::shared_ptr<const View> after = TRY(view());
  if (!after)
    return Error::success();
  // Later code needs earlier code, so pinning from the end takes few pins.
  Closures::Wish wish = leastWish(after->closures);
  llvm::BitVector kept = after->closures.close(wish).kept;
  std::vector<UnitId> left = after->closures.droppedBy(wish);
  for (UnitId id : llvm::reverse(left))
    if (!kept[id] && tried.contains(after->closures.keyOf(id))) {
      pinned.insert(after->closures.keyOf(id));
      wish.roots.push_back(id);
      kept = after->closures.close(wish).kept;
    }
  return Error::success();
}

Error Slicer::sweep() {
  for (size_t before = SIZE_MAX; search.size() < before - before / 10;) {
    before = search.size();
    if (!TRY(dropUnused()))
      TRY(bisectUnused());
  }
  return Error::success();
}

Expected<bool> Slicer::cut(Cuts cuts) {
  std::shared_ptr<const View> seen = TRY(view());
  if (!seen)
    return TRY(search.run(source.rootsByName()));
  const Closures &closures = seen->closures;
  Closures::Wish all = leastWish(closures);
  if (!isLarge() || seen == unswept)
    all.roots = closures.droppedBy({.caution = caution});
  std::vector<UnitId> units;
  if (cuts == Cuts::Roots) {
    units = closures.roots();
  } else {
    size_t least = cuts == Cuts::Heavy ? closures.text().size() / 50 : 0;
    llvm::BitVector inside = closures.insideRoots(leastWish(closures));
    for (auto [weight, id] : closures.cuttable(all))
      if (weight >= least && (cuts != Cuts::InsideRoots || inside[id]))
        units.push_back(id);
  }
  EditSet removals = {units.size(), [&](const Choice &chosen) -> Candidate {
                        Closures::Wish wish = all;
                        for (size_t index : chosen)
                          wish.cuts.push_back(units[index]);
                        return jobOf(closures.textOf(wish));
                      }};
  return runChunks(removals);
}

// A parse of a large text costs more than a test, so at first only the last step gets one.
Expected<bool> Slicer::runChunks(const EditSet &editSet) {
  Pass pass = {Order::ChunksWhileFresh, [&](const Job &) { return editSet; }};
  if (!isLarge())
    return search.run(pass);
  Job before = search.best();
  isCutting = false;
  bool changed = TRY(search.run(pass));
  isCutting = true;
  Job after = search.best();
  if (!changed || reduction.outOfTime())
    return changed;
  search.restart(before);
  if (!TRY(allows(after)))
    return search.run(pass);
  search.restart(after);
  return true;
}

// `table[key] = f()` may fail for `f()` alone, and `table` brings a whole library.
Expected<bool> Slicer::narrow() {
  std::shared_ptr<const View> seen = TRY(view());
  if (!seen)
    return false;
  const Closures &closures = seen->closures;
  Closures::Wish wish = leastWish(closures);
  llvm::BitVector inside = closures.insideRoots(wish);
  std::vector<size_t> weights = closures.close(wish).weights;
  std::vector<Edit> edits;
  for (const Edit &edit : seen->analysis.narrowings)
    if (std::optional<UnitId> id = closures.unitAt(edit.front().begin);
        id && (inside[*id] || weights[*id] > closures.text().size() / 5))
      edits.push_back(edit);
  constexpr size_t most = 24;
  return edits.size() <= most &&
         TRY(search.pick(editSetOf(search.best(), search.best().source, edits)));
}

Expected<bool> Slicer::fold() {
  std::shared_ptr<const View> seen = TRY(view());
  return seen && !isLarge() &&
         TRY(search.run({Order::Chunks, [&](const Job &job) {
                           return editSetOf(job, job.source, seen->analysis.folds);
                         }}));
}

std::string Slicer::textReaching(const Closures &closures, llvm::ArrayRef<UnitId> probes) const {
  Closures::Wish wish = pinnedWish(closures);
  llvm::append_range(wish.roots, probes);
  for (UnitId id : closures.roots())
    if (!llvm::is_contained(probes, id))
      wish.cuts.push_back(id);
  return closures.textOf(wish);
}

// One probe that the compiler rejects spoils its group, so such a group is searched too, while
// there are tests to spare.
Expected<std::optional<UnitId>> Slicer::firstFailing(const Closures &closures,
                                                     llvm::ArrayRef<UnitId> probes,
                                                     size_t &spareTests, bool isKnownToFail) {
  if (probes.empty() || reduction.outOfTime())
    return std::nullopt;
  Oracle::Answer answer = isKnownToFail && probes.size() > 1
                              ? Oracle::Answer{true}
                              : TRY(search.tryOnBad(jobOf(textReaching(closures, probes))));
  if (probes.size() == 1)
    return answer.isYes ? std::optional(probes[0]) : std::nullopt;
  if (!answer.isYes && (!answer.failsOtherwise || spareTests == 0))
    return std::nullopt;
  spareTests -= !answer.isYes;
  size_t half = probes.size() / 2;
  std::optional<UnitId> found = TRY(firstFailing(closures, probes.take_front(half), spareTests));
  return found ? found : firstFailing(closures, probes.drop_front(half), spareTests, answer.isYes);
}

Expected<bool> Slicer::changeRoot() {
  if (probedSize != 0 && 2 * search.size() > probedSize)
    return false;
  std::shared_ptr<const View> seen = TRY(view());
  // `view` asks for no probes when it first parses a large text.
  if (seen && seen->analysis.probes.empty() && Preprocessed::isHeavy(seen->closures.text()))
    seen = latest = TRY(viewOf(sourceText(search.best()), probing()));
  if (!seen || seen->analysis.probes.empty())
    return false;
  probedSize = search.size();
  std::string text = patched(seen->closures.text(), seen->analysis.opening);
  std::vector<size_t> starts;
  for (const Probe &probe : seen->analysis.probes) {
    starts.push_back(text.size());
    text += probe.text;
  }
  std::shared_ptr<const View> probed = TRY(viewOf(text, Probing::None));
  if (!probed)
    return false;
  llvm::DenseSet<size_t> illFormed;
  for (size_t error : probed->analysis.errors)
    illFormed.insert(std::ranges::upper_bound(starts, error) - starts.begin() - 1);
  std::vector<UnitId> valid;
  for (auto [index, probe] : llvm::enumerate(seen->analysis.probes))
    if (auto unit = probed->closures.unitAt(starts[index] + probe.start);
        unit && !illFormed.contains(index))
      valid.push_back(*unit);

  // The groups grow, so a failure in a cheap function is found before a costly one is compiled.
  size_t spareTests = 8;
  std::optional<UnitId> found;
  llvm::ArrayRef<UnitId> left = valid;
  for (size_t count = 16; !found && !left.empty(); count *= 2) {
    found = TRY(firstFailing(probed->closures, left.take_front(count), spareTests));
    left = left.drop_front(std::min(count, left.size()));
  }
  if (!found)
    return false;
  size_t enough = search.size() - search.size() / 10;
  // The graph still marks what only the other probes used, so the result is parsed again.
  Job job = jobOf(textReaching(probed->closures, *found));
  if (std::shared_ptr<const View> alone = TRY(viewOf(sourceText(job), Probing::None)))
    if (Job swept = jobOf(alone->closures.textOf(leastWish(alone->closures)));
        countTokens(swept) < enough && TRY(search.accept(swept)))
      return true;
  return countTokens(job) < enough && TRY(search.accept(job));
}

Error Slicer::open() {
  // A device failure is mostly in one function. A front end's is mostly in one statement.
  if (probing() == Probing::Device)
    TRY(changeRoot());
  return sweep();
}

bool Slicer::isWorthIt() const {
  // A parse of a whole library would cost more than the fine edits that it could save.
  return search.size() >= small / 10 || !source.needsHeavyPrelude(sourceText(search.best()));
}

Error Slicer::cutDeclarations() {
  llvm::SaveAndRestore cutting(isCutting, true);
  if (!isWorthIt())
    return Error::success();
  TRY(open());
  while (TRY(cut(Cuts::Roots)))
    TRY(sweep());
  return Error::success();
}

Expected<bool> Slicer::cutAll() {
  llvm::SaveAndRestore cutting(isCutting, true);
  if (!isWorthIt())
    return false;
  Job start = search.best();
  TRY(open());
  // The steps that gain most for their cost come first, and get their turn again after each gain.
  const std::function<Expected<bool>()> steps[] = {[&] { return cut(Cuts::InsideRoots); },
                                                   [&] { return narrow(); },
                                                   [&] { return cut(Cuts::Heavy); },
                                                   [&] { return changeRoot(); },
                                                   [&] { return fold(); },
                                                   [&] { return cut(Cuts::All); }};
  for (size_t index = 0, before = search.size();
       index < std::size(steps) && search.size() > small;) {
    if (TRY(steps[index++]()))
      TRY(sweep());
    if (search.size() < before - before / (index < std::size(steps) ? 3 : 10))
      std::tie(index, before) = std::tuple(0, search.size());
  }
  if (TRY(changeRoot()))
    TRY(sweep());
  return search.best() != start;
}

} // namespace gpurepro::reducer
