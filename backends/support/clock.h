#pragma once

#include <chrono>
#include <condition_variable>
#include <stop_token>

namespace gpurepro {

class Stopwatch {
public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

private:
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
};

/// False when `stop` ended the sleep early.
inline bool sleepFor(double seconds, const std::stop_token &stop) {
  constexpr double longest = 1e8; // A longer time overflows the clock.
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(
      lock, stop, std::chrono::duration<double>(std::min(seconds, longest)), [] { return false; });
  return !stop.stop_requested();
}

} // namespace gpurepro
