// The one search behind every language.
//
// It tries moves (an edit, or a chunk of edits) in a fixed order until one keeps the failure, and
// then a few more, so that edits which succeed apart can be merged and share one run of the good
// toolchain. Threads only run tests ahead of that order. What is accepted is decided by one thread
// from the answers, so the result does not depend on how many threads there are.
#pragma once

#include "reproducer/reduce/oracle.h"
#include "reproducer/reduce/pass.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringSet.h"

namespace gpurepro::reducer {

class Search {
public:
  /// Has the last word on a candidate that the oracle holds, and keeps it where it says yes.
  using Gate = std::function<Expected<bool>(const Job &)>;

  /// `start` is taken to show the failure.
  Search(Reduction &reduction, Oracle &oracle, Job start, Gate gate);

  const Job &best() const { return current; }
  /// Goes on from another job that shows the failure.
  void restart(Job job);
  Expected<bool> fails(const Job &job) { return oracle.fails(job); }
  /// Goes on from `job` if it shows the failure.
  Expected<bool> accept(const Job &job);
  /// These three say whether the job changed.
  Expected<bool> run(const Pass &pass);
  Expected<bool> runOnce(const Passes &passes);
  /// Until no pass has anything more to give.
  Expected<bool> runToEnd(const Passes &passes);
  /// Takes the first edits that succeed, and asks for no second menu.
  Expected<bool> pick(const Menu &menu);

private:
  class Round;
  enum class Status { Untried, IllFormed, Failed, Accepted };
  /// One edit, or one chunk of edits, to test.
  struct Attempt {
    Choice edits;
    Status status = Status::Untried;
  };
  static bool wasTried(const Attempt &attempt) { return attempt.status != Status::Untried; }

  Expected<bool> runChunks(const Menu &menu);
  /// Tests attempts on top of `made` up to the first successes, and adds the accepted to `made`.
  Error step(const Menu &menu, Choice &made, llvm::MutableArrayRef<Attempt> attempts);
  Candidate candidate(const Menu &menu, const Choice &choice) const;
  bool isWorthTrying(uint64_t key) const;
  void showProgress();

  Reduction &reduction;
  Oracle &oracle;
  Gate gate;
  Job current;
  size_t tokens = 0;
  /// Some edits grow the text, so nothing else rules out a cycle.
  llvm::StringSet<> visited;
  /// The edits that were ill-formed in this run of a pass.
  llvm::DenseSet<uint64_t> illFormed;
  /// The edits that failed a test, with the size of the job then.
  llvm::DenseMap<uint64_t, size_t> failures;
};

} // namespace gpurepro::reducer
