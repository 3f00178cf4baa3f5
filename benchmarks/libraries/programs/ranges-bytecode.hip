// Runs each thread's small filter programs, and adds up what they leave in the accumulator.
#include <hip/hip_runtime.h>

#include <algorithm>
#include <ranges>
#include <span>

namespace filter {

struct Machine {
  int *memory;

  __device__ int run(int entry) const {
    void *handlers[] = {&&set, &&mark, &&stop};
    goto *handlers[memory[entry]];
  set:
    memory[1] = 1;
    goto *handlers[memory[5]];
  mark:
    memory[2] = 2;
  stop:
    memory[3] = 1;
    return memory[0];
  }
};

__global__ void evaluate(const int *entries, int each, int *memory, int *scores) {
  std::span<const int> mine(entries + threadIdx.x * each, each);
  auto end = std::ranges::find_if(mine, [](int entry) { return entry < 0; });
  auto run = [=](int entry) { return Machine{memory}.run(entry); };
  int total = 0;
  std::ranges::for_each(mine.begin(), end, [&](int result) { total += result; }, run);
  scores[threadIdx.x] = std::clamp(total, 0, 1000);
}

} // namespace filter
