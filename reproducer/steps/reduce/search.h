// The reduction loop for every language: test a pass's edits and keep those that still fail.
//
// Attempts (an edit, or a chunk of edits) are tested in a fixed order until one keeps the failure.
// The next three are tested too, so that several successes can be merged and share one run of the
// good toolchain. For example, if of the attempts 0 to 9 only 2, 4 and 8 keep the failure:
//   test 0, 1, 2, then 3, 4, 5;  accept 2 and 4 together if that works, else 2 alone;  8 waits.
// Threads only run tests early. One thread accepts results in order, so the outcome does not depend
// on the number of threads.
#pragma once

#include "reproducer/steps/reduce/oracle.h"
#include "reproducer/steps/reduce/pass.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringSet.h"

namespace gpurepro::reducer {

class Search {
public:
  /// Makes the final check of a candidate that passed the oracle, and may save the candidate.
  using Acceptor = std::function<Expected<bool>(const Job &)>;

  /// `start` is assumed to show the failure.
  Search(Reduction &reduction, Oracle &oracle, Job start, Acceptor acceptor);

  const Job &best() const { return current; }
  /// Makes `job` the current best without testing it.
  void restart(Job job);
  Expected<bool> fails(const Job &job) { return oracle.fails(job); }
  Expected<Oracle::Answer> tryOnBad(const Job &job) { return oracle.tryOnBad(job); }
  size_t size() const { return tokens; }
  /// Makes `job` the current best if the oracle and the acceptor agree.
  Expected<bool> accept(const Job &job);
  /// `run`, `runOnce`, `runToEnd` and `pick` return whether the best job changed.
  Expected<bool> run(const Pass &pass);
  Expected<bool> runOnce(const Passes &passes);
  /// Repeats the passes until none of them makes progress.
  Expected<bool> runToEnd(const Passes &passes);
  /// Accepts the first edits that succeed, and stops there.
  Expected<bool> pick(const EditSet &editSet);

private:
  class Round;
  enum class Status { Untried, IllFormed, Failed, Accepted };
  /// One edit, or one chunk of edits, to test.
  struct Attempt {
    Choice edits;
    Status status = Status::Untried;
  };
  static bool wasTried(const Attempt &attempt) { return attempt.status != Status::Untried; }

  Expected<bool> runChunks(const EditSet &editSet, size_t enoughTokens);
  /// Tests attempts on top of `made` up to the first successes, and adds the accepted to `made`.
  Error step(const EditSet &editSet, Choice &made, llvm::MutableArrayRef<Attempt> attempts);
  Candidate candidate(const EditSet &editSet, const Choice &choice) const;
  bool isWorthTrying(uint64_t key) const;
  void showProgress();

  Reduction &reduction;
  Oracle &oracle;
  Acceptor acceptor;
  Job current;
  size_t tokens = 0;
  /// Digests of the accepted jobs. Some edits grow the text, so the search could otherwise cycle.
  llvm::StringSet<> visited;
  /// Keys of the edits that were ill-formed in the current run of a pass.
  llvm::DenseSet<uint64_t> illFormed;
  /// For each edit that lost the failure, by key: the job's token count at that time.
  llvm::DenseMap<uint64_t, size_t> failures;
};

} // namespace gpurepro::reducer
