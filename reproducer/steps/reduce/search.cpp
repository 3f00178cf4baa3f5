#include "reproducer/steps/reduce/search.h"

#include "backends/support/parallel.h"
#include "backends/support/progress.h"

#include "llvm/Support/FormatVariadic.h"

#include <numeric>

namespace gpurepro::reducer {
namespace {

/// How many attempts after the first success are tried for a merge.
constexpr size_t attemptsAfterSuccess = 3;
constexpr size_t attemptsPerRound = 256;

Choice joined(const Choice &first, const Choice &second) {
  Choice both;
  std::ranges::set_union(first, second, std::back_inserter(both));
  return both;
}

} // namespace

class Search::Round {
public:
  Round(Search &search, const EditSet &editSet, const Choice &made,
        llvm::MutableArrayRef<Attempt> attempts)
      : search(search), editSet(editSet), made(made), attempts(attempts), trials(attempts.size()),
        first(attempts.size()) {}

  /// Returns the attempts that keep the failure and do not overlap. Marks the ones that failed.
  Expected<std::vector<size_t>> winners() {
    if (unsigned jobs = search.reduction.session.settings.jobs; jobs > 1)
      TRY(forEachIndex(attempts.size(), jobs, [&](size_t index) { return runAhead(index); }));
    std::vector<size_t> won;
    for (size_t index = 0; index < attempts.size(); ++index) {
      if (llvm::any_of(won, [&](size_t winner) { return isNeedless(index, winner); }))
        continue;
      if (!trials[index].done && search.reduction.outOfTime())
        break;
      if (!trials[index].done)
        TRY(test(index, {}));
      if (trials[index].success)
        won.push_back(index);
      else
        attempts[index].status = trials[index].wellFormed ? Status::Failed : Status::IllFormed;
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

  bool isNeedless(size_t index, size_t winner) const {
    return index > winner &&
           (index > winner + attemptsAfterSuccess ||
            (editSet.clash && editSet.clash(attempts[winner].edits[0], attempts[index].edits[0])));
  }

  Error test(size_t index, const std::stop_token &stop) {
    std::optional<Job> job = TRY(search.candidate(editSet, joined(made, attempts[index].edits)));
    trials[index].wellFormed = job.has_value();
    if (job && !TRY(search.oracle.fails(*job, stop)))
      job.reset();
    search.showProgress();
    trials[index].done = !stop.stop_requested();
    trials[index].success = std::move(job);
    return Error::success();
  }

  Error runAhead(size_t index) {
    Trial &trial = trials[index];
    {
      std::lock_guard guard(mutex);
      if (isNeedless(index, first) || search.reduction.outOfTime())
        return Error::success();
      trial.running.emplace();
    }
    TRY(test(index, trial.running->get_token()));
    std::lock_guard guard(mutex);
    if (!trial.done || !trial.success || index > first)
      return Error::success();
    first = index;
    for (size_t later = index + 1; later < trials.size(); ++later)
      if (trials[later].running && isNeedless(later, index))
        trials[later].running->request_stop();
    return Error::success();
  }

  Search &search;
  const EditSet &editSet;
  const Choice &made;
  llvm::MutableArrayRef<Attempt> attempts;
  std::vector<Trial> trials;
  std::mutex mutex;
  size_t first;
};

Search::Search(Reduction &reduction, Oracle &oracle, Job start, Acceptor acceptor)
    : reduction(reduction), oracle(oracle), acceptor(std::move(acceptor)) {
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

Candidate Search::candidate(const EditSet &editSet, const Choice &choice) const {
  TRY(checkInterrupt());
  std::optional<Job> job = TRY(editSet.apply(choice));
  if (job && visited.contains(digestOf(*job)))
    job.reset();
  return job;
}

Expected<bool> Search::accept(const Job &job) {
  if (!TRY(oracle.holds(job)) || !TRY(acceptor(job)))
    return false;
  restart(job);
  return true;
}

Error Search::step(const EditSet &editSet, Choice &made, llvm::MutableArrayRef<Attempt> attempts) {
  Round round(*this, editSet, made, attempts.take_front(attemptsPerRound));
  std::vector<size_t> winners = TRY(round.winners());
  if (winners.size() > 1) {
    Choice all = made;
    for (size_t winner : winners)
      all = joined(all, attempts[winner].edits);
    if (std::optional<Job> merged = TRY(candidate(editSet, all)); merged && TRY(accept(*merged))) {
      made = std::move(all);
      for (size_t winner : winners)
        attempts[winner].status = Status::Accepted;
      return Error::success();
    }
  }
  for (size_t winner : winners) {
    attempts[winner].status = TRY(accept(round.jobOf(winner))) ? Status::Accepted : Status::Failed;
    if (attempts[winner].status == Status::Accepted) {
      made = joined(made, attempts[winner].edits);
      break;
    }
  }
  return Error::success();
}

Expected<bool> Search::runChunks(const EditSet &editSet, size_t enoughTokens) {
  Choice made;
  Choice left(editSet.count);
  std::iota(left.begin(), left.end(), 0);
  for (size_t size = left.size(); !left.empty(); size = (size + 1) / 2) {
    size = std::min(size, left.size());
    // Start at the end of the file: later code uses earlier code, so it must be removed first.
    std::vector<Attempt> attempts;
    for (size_t end = left.size(); end > 0; end -= std::min(end, size))
      attempts.push_back({llvm::ArrayRef(left).take_front(end).take_back(size).vec()});
    for (; !attempts.empty() && tokens >= enoughTokens && !reduction.outOfTime();
         std::erase_if(attempts, wasTried))
      TRY(step(editSet, made, attempts));
    std::erase_if(left, [&](size_t edit) { return std::ranges::binary_search(made, edit); });
    if (size == 1)
      break;
  }
  return !made.empty();
}

// A failed edit seldom succeeds later, so retry it only after the job has shrunk by a third.
bool Search::isWorthTrying(uint64_t key) const {
  auto failure = failures.find(key);
  return !illFormed.contains(key) &&
         (failure == failures.end() || 3 * tokens < 2 * failure->second);
}

Expected<bool> Search::pick(const EditSet &editSet) {
  std::vector<Attempt> attempts;
  for (size_t edit = 0; edit < editSet.count; ++edit)
    if (editSet.keys.empty() || isWorthTrying(editSet.keys[edit]))
      attempts.push_back({Choice{edit}});
  Choice made;
  while (made.empty() && !attempts.empty() && !reduction.outOfTime()) {
    TRY(step(editSet, made, attempts));
    for (const auto &[edits, status] : attempts)
      if (status == Status::Failed && !editSet.keys.empty())
        failures[editSet.keys[edits[0]]] = tokens;
      else if (status == Status::IllFormed && !editSet.keys.empty())
        illFormed.insert(editSet.keys[edits[0]]);
    std::erase_if(attempts, wasTried);
  }
  return !made.empty();
}

Expected<bool> Search::run(const Pass &pass) {
  if (reduction.outOfTime())
    return false;
  if (pass.order != Order::Ranked)
    return runChunks(TRY(pass.offer(current)), pass.order == Order::Chunks ? 0 : tokens / 4);
  bool changed = false;
  while (TRY(pick(TRY(pass.offer(current)))))
    changed = true;
  illFormed.clear();
  return changed;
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
