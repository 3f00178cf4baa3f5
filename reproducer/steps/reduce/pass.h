// A pass only lists the edits that it could make. The search decides which of them to keep.
#pragma once

#include "backends/drivers/job.h"
#include "backends/support/interrupt.h"

#include <functional>

namespace gpurepro::reducer {

/// An edited job, or none if the edit is known to give an ill-formed one.
using Candidate = Expected<std::optional<Job>>;
/// Indices into an edit set, in ascending order.
using Choice = std::vector<size_t>;

/// The edits that a pass offers for one job.
struct EditSet {
  size_t count = 0;
  /// Applies the chosen edits. Thread-safe.
  std::function<Candidate(const Choice &)> apply;
  /// Optional: returns true for two edits that cannot be applied together.
  std::function<bool(size_t, size_t)> clash;
  /// Optional: a key for each edit, stable across edit sets, so that failed edits are not retried.
  std::vector<uint64_t> keys;
};

enum class Order {
  /// For edits that mostly succeed: try all at once, then halves, down to single edits.
  Chunks,
  /// Like `Chunks`, but stops once the job has shrunk to a quarter, as the list is then out of
  /// date.
  ChunksWhileFresh,
  /// For edits that mostly fail: try one by one, best first, and list them again after a success.
  Ranked,
};

struct Pass {
  Order order = Order::Chunks;
  std::function<Expected<EditSet>(const Job &)> offer;
};

using Passes = std::vector<Pass>;

/// An edit set of mutually exclusive candidates; `make(index)` builds one.
EditSet alternatives(size_t count, std::function<Candidate(size_t)> make);
EditSet alternativeSources(const Job &job, Strings texts);

/// Turns a pass that removes functions into one that keeps a sixteenth of them. One function is
/// usually enough, and sixteen small compiles cost one full compile, where halving costs two.
Pass keepingOneSlice(Pass removals);

Job withText(const Job &job, const std::string &file, std::string text);
inline const std::string &sourceText(const Job &job) { return job.files.at(job.source); }

/// Turns a worker's error, such as a crash on this input, into no answer. Interrupts still fail.
template <class Reply>
Expected<std::optional<Reply>> answerIfAny(Expected<Reply> answer) {
  if (answer)
    return std::move(*answer);
  llvm::consumeError(answer.takeError());
  TRY(checkInterrupt());
  return std::nullopt;
}

} // namespace gpurepro::reducer
