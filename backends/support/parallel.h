#pragma once

#include "backends/support/problem.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <mutex>

namespace gpurepro {

/// Calls `body(0)` to `body(count - 1)` on up to `threads` threads, starting them in order. After
/// a failure no more are started, and the first failure is returned. Calls may nest.
Error forEachIndex(size_t count, unsigned threads, llvm::function_ref<Error(size_t)> body);

/// A value that threads share. Each `->` holds its lock until the end of the expression.
template <class T>
class Synchronized {
public:
  struct Locked {
    std::unique_lock<std::mutex> lock;
    T *value;
    T *operator->() const { return value; }
  };
  Locked operator->() { return {std::unique_lock(mutex), &value}; }

private:
  std::mutex mutex;
  T value;
};

} // namespace gpurepro
