// A pass only lists the edits that it could make. Choosing among them is the search's job.
#pragma once

#include "backends/support/interrupt.h"
#include "reproducer/replay/job.h"

#include <functional>

namespace gpurepro::reducer {

/// An edited job, or none if the edit is known to give an ill-formed one.
using Candidate = Expected<std::optional<Job>>;
/// Indices into a menu, in ascending order.
using Choice = std::vector<size_t>;

/// The edits that a pass offers for one job.
struct Menu {
  size_t count = 0;
  /// The job with these edits made, or none where that is plainly ill-formed. Thread-safe.
  std::function<Candidate(const Choice &)> apply;
  /// Whether two edits cannot both be made. Where this is empty, any two can.
  std::function<bool(size_t, size_t)> clash;
  /// Optional: names that edits keep from one menu to the next, so that failures are remembered.
  std::vector<uint64_t> keys;
};

enum class Order {
  /// Like edits, most of which may succeed: all at once, then in halves, down to single ones.
  Chunks,
  /// Unlike edits, the most promising first. Each success calls for a new menu.
  Ranked,
};

struct Pass {
  Order order = Order::Chunks;
  std::function<Expected<Menu>(const Job &)> offer;
};

using Passes = std::vector<Pass>;

/// A menu of whole jobs, of which one can be chosen.
Menu alternatives(size_t count, std::function<Candidate(size_t)> make);
Menu alternativeSources(const Job &job, Strings texts);

/// For a `Chunks` pass over functions, of which one is usually enough: keeps one sixteenth of them.
/// Sixteen small compiles cost no more than one whole, where halving would cost two.
Pass keepingOneSlice(Pass removals);

/// `job` with other text in one of its files.
Job withText(const Job &job, const std::string &file, std::string text);
inline const std::string &sourceText(const Job &job) { return job.files.at(job.source); }

/// A worker's answer, or none where the input is more than the worker can take.
template <class Reply>
Expected<std::optional<Reply>> answerIfAny(Expected<Reply> answer) {
  if (answer)
    return std::move(*answer);
  llvm::consumeError(answer.takeError());
  TRY(checkInterrupt());
  return std::nullopt;
}

} // namespace gpurepro::reducer
