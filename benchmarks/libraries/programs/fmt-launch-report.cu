// Describes a launch for the profiler's log, with the room left for kernel arguments.
#define FMT_HEADER_ONLY
#define FMT_USE_CONSTEXPR 1 // fmt 9 turns it off under nvcc, but needs it in C++20.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <vector>

struct Launch {
  std::string kernel;
  dim3 grid, block;
};

template <int Used> struct ArgumentSpace {
  template <class Unit> static constexpr auto left() { return (4096 - Used) / sizeof(Unit); }
};

template <> struct fmt::formatter<dim3> : fmt::formatter<std::string> {
  template <class Context> auto format(dim3 size, Context &context) const {
    return fmt::format_to(context.out(), "{}x{}x{}", size.x, size.y, size.z);
  }
};

template <> struct fmt::formatter<Launch> : fmt::formatter<std::string> {
  format_context::iterator format(const Launch &launch, format_context &context) const {
    auto pointers = ArgumentSpace<sizeof([] {})>::left<void *>();
    return fmt::format_to(context.out(), "{:<16} {} of {}, room for {} pointers", launch.kernel,
                          launch.grid, launch.block, pointers);
  }
};

__global__ void damp(float *field, float factor) { field[blockIdx.x * blockDim.x + threadIdx.x] *= factor; }

std::string step(float *field, std::vector<Launch> &history) {
  history.push_back({"damp", dim3(32), dim3(128)});
  damp<<<history.back().grid, history.back().block>>>(field, 0.98f);
  return fmt::format("{:.2f}: {}", 0.98, fmt::join(history, "; "));
}
