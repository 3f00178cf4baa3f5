#include "backends/support/parallel.h"

#include "backends/support/interrupt.h"

#include <atomic>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace gpurepro {

Error forEachIndex(size_t count, unsigned threads, llvm::function_ref<Error(size_t)> body) {
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  std::optional<Problem> firstProblem;
  auto work = [&] {
    for (size_t index = next++; index < count; index = next++) {
      Error error = checkInterrupt();
      if (!error)
        error = body(index);
      if (!error)
        continue;
      next = count;
      std::lock_guard guard(mutex);
      firstProblem = firstProblem.value_or(toProblem(std::move(error)));
    }
  };
  {
    std::vector<std::jthread> others;
    for (size_t started = 1; started < std::min<size_t>(threads, count); ++started)
      others.emplace_back(work);
    work();
  }
  return firstProblem ? raise(*firstProblem) : Error::success();
}

} // namespace gpurepro
