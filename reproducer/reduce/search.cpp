#include "reproducer/reduce/search.h"

#include "backends/support/interrupt.h"
#include "backends/support/parallel.h"
#include "backends/support/progress.h"

#include "llvm/Support/FormatVariadic.h"

#include <numeric>

namespace gpurepro::reducer {
namespace {

/// How many moves after the first success are tried for a merge.
constexpr size_t movesAfterSuccess = 3;
constexpr size_t movesPerRound = 256;

Choice joined(const Choice &first, const Choice &second) {
  Choice both;
  std::ranges::set_union(first, second, std::back_inserter(both));
  return both;
}

} // namespace

/// Moves that are tried against the same job.
class Search::Round {
public:
  Round(Search &search, const Menu &menu, const Choice &made, llvm::ArrayRef<Choice> moves)
      : search(search), menu(menu), made(made), moves(moves), trials(moves.size()),
        first(moves.size()) {}

  /// The moves that keep the failure and fit together. Marks those that do not keep it.
  Expected<std::vector<size_t>> winners(std::vector<Fate> &fates) {
    if (unsigned jobs = search.reduction.session.settings.jobs; jobs > 1)
      TRY(forEachIndex(moves.size(), jobs, [&](size_t move) { return runAhead(move); }));
    std::vector<size_t> won;
    for (size_t move = 0; move < moves.size(); ++move) {
      if (llvm::any_of(won, [&](size_t winner) { return isNeedless(move, winner); }))
        continue;
      if (!trials[move].done && search.reduction.outOfTime())
        break;
      if (!trials[move].done)
        TRY(test(move, {}));
      if (trials[move].success)
        won.push_back(move);
      else
        fates[move] = trials[move].wellFormed ? Fate::Failed : Fate::IllFormed;
    }
    return won;
  }

  const Job &jobOf(size_t winner) const { return *trials[winner].success; }

private:
  struct Trial {
    bool done = false;
    bool wellFormed = false;
    std::optional<Job> success;
    std::optional<std::stop_source> running;
  };

  bool isNeedless(size_t move, size_t winner) const {
    return move > winner && (move > winner + movesAfterSuccess ||
                             (menu.clash && menu.clash(moves[winner][0], moves[move][0])));
  }

  Error test(size_t move, const std::stop_token &stop) {
    std::optional<Job> job = TRY(search.candidate(menu, joined(made, moves[move])));
    trials[move].wellFormed = job.has_value();
    if (job && !TRY(search.oracle.fails(*job, stop)))
      job.reset();
    search.showProgress();
    trials[move].done = !stop.stop_requested();
    trials[move].success = std::move(job);
    return Error::success();
  }

  Error runAhead(size_t move) {
    Trial &trial = trials[move];
    {
      std::lock_guard guard(mutex);
      if (isNeedless(move, first) || search.reduction.outOfTime())
        return Error::success();
      trial.running.emplace();
    }
    TRY(test(move, trial.running->get_token()));
    std::lock_guard guard(mutex);
    if (!trial.done || !trial.success || move > first)
      return Error::success();
    first = move;
    for (size_t later = move + 1; later < trials.size(); ++later)
      if (trials[later].running && isNeedless(later, move))
        trials[later].running->request_stop();
    return Error::success();
  }

  Search &search;
  const Menu &menu;
  const Choice &made;
  llvm::ArrayRef<Choice> moves;
  std::vector<Trial> trials;
  std::mutex mutex;
  size_t first;
};

Search::Search(Reduction &reduction, Oracle &oracle, Job start, Gate gate)
    : reduction(reduction), oracle(oracle), gate(std::move(gate)) {
  restart(std::move(start));
}

void Search::restart(Job job) {
  current = std::move(job);
  tokens = countTokens(current);
  visited.insert(digestOf(current));
}

void Search::showProgress() {
  size_t tests = reduction.tests;
  progress::status(llvm::formatv("reducing: {0}, {1}, {2:f1} a second", counted(tokens, "token"),
                                 counted(tests, "test"), tests / reduction.clock.seconds())
                       .str());
}

Expected<std::optional<Job>> Search::candidate(const Menu &menu, const Choice &choice) const {
  TRY(checkInterrupt());
  std::optional<Job> job = TRY(menu.apply(choice));
  if (job && visited.contains(digestOf(*job)))
    job.reset();
  return job;
}

Expected<bool> Search::accept(const Job &job) {
  if (!TRY(oracle.holds(job)) || !TRY(gate(job)))
    return false;
  restart(job);
  return true;
}

Expected<std::vector<Search::Fate>> Search::step(const Menu &menu, Choice &made,
                                                 llvm::ArrayRef<Choice> moves) {
  std::vector<Fate> fates(moves.size());
  Round round(*this, menu, made, moves.take_front(movesPerRound));
  std::vector<size_t> winners = TRY(round.winners(fates));
  if (winners.size() > 1) {
    Choice all = made;
    for (size_t winner : winners)
      all = joined(all, moves[winner]);
    if (std::optional<Job> merged = TRY(candidate(menu, all)); merged && TRY(accept(*merged))) {
      made = std::move(all);
      for (size_t winner : winners)
        fates[winner] = Fate::Taken;
      return fates;
    }
  }
  for (size_t winner : winners) {
    fates[winner] = TRY(accept(round.jobOf(winner))) ? Fate::Taken : Fate::Failed;
    if (fates[winner] == Fate::Taken) {
      made = joined(made, moves[winner]);
      break;
    }
  }
  return fates;
}

void Search::keepUntried(std::vector<Choice> &moves, const std::vector<Fate> &fates) {
  std::vector<Choice> untried;
  for (auto [move, fate] : llvm::zip(moves, fates))
    if (fate == Fate::Untried)
      untried.push_back(std::move(move));
  moves = std::move(untried);
}

Expected<bool> Search::runChunks(const Menu &menu) {
  Choice made;
  Choice left(menu.count);
  std::iota(left.begin(), left.end(), 0);
  for (size_t size = left.size(); !left.empty(); size = (size + 1) / 2) {
    size = std::min(size, left.size());
    // From the end, since what comes later uses what comes before.
    std::vector<Choice> moves;
    for (size_t end = left.size(); end > 0; end -= std::min(end, size))
      moves.emplace_back(left.begin() + (end - std::min(end, size)), left.begin() + end);
    while (!moves.empty() && !reduction.outOfTime())
      keepUntried(moves, TRY(step(menu, made, moves)));
    std::erase_if(left, [&](size_t edit) { return std::ranges::binary_search(made, edit); });
    if (size == 1)
      break;
  }
  return !made.empty();
}

Expected<bool> Search::runRanked(const Pass &pass) {
  bool changed = false;
  while (TRY(pick(TRY(pass.offer(current)))))
    changed = true;
  illFormed.clear();
  return changed;
}

// What failed seldom succeeds until much else has changed.
bool Search::isWorthTrying(uint64_t key) const {
  auto failure = failures.find(key);
  return !illFormed.contains(key) &&
         (failure == failures.end() || 3 * tokens < 2 * failure->second);
}

Expected<bool> Search::pick(const Menu &menu) {
  std::vector<Choice> moves;
  for (size_t edit = 0; edit < menu.count; ++edit)
    if (menu.keys.empty() || isWorthTrying(menu.keys[edit]))
      moves.push_back({edit});
  Choice made;
  while (made.empty() && !moves.empty() && !reduction.outOfTime()) {
    std::vector<Fate> fates = TRY(step(menu, made, moves));
    for (auto [move, fate] : llvm::zip(moves, fates))
      if (fate == Fate::Failed && !menu.keys.empty())
        failures[menu.keys[move[0]]] = tokens;
      else if (fate == Fate::IllFormed && !menu.keys.empty())
        illFormed.insert(menu.keys[move[0]]);
    keepUntried(moves, fates);
  }
  return !made.empty();
}

Expected<bool> Search::run(const Pass &pass) {
  if (reduction.outOfTime())
    return false;
  return pass.order == Order::Chunks ? runChunks(TRY(pass.offer(current))) : runRanked(pass);
}

Expected<bool> Search::runOnce(const Passes &passes) {
  bool changed = false;
  for (const Pass &pass : passes)
    changed |= TRY(run(pass));
  return changed;
}

Expected<bool> Search::runToEnd(const Passes &passes) {
  bool changed = false;
  for (size_t index = 0, idle = 0; idle < passes.size(); index = (index + 1) % passes.size()) {
    idle = TRY(run(passes[index])) ? 0 : idle + 1;
    changed |= idle == 0;
  }
  return changed;
}

} // namespace gpurepro::reducer
