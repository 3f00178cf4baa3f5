// Build-wide switches and error checking.
#ifndef BOOK_CONFIG_H
#define BOOK_CONFIG_H

#include <cuda_runtime.h>

#include <cstdint>
#include <stdexcept>
#include <string>

#if defined(__CUDACC__)
#define BOOK_HD __host__ __device__
#define BOOK_DEVICE __device__
#else
#define BOOK_HD
#define BOOK_DEVICE
#endif

#ifndef BOOK_MAX_LEVELS
#define BOOK_MAX_LEVELS 64
#endif

#define BOOK_CHECK(call) ::book::check((call), #call, __LINE__)

namespace book {

using Price = std::int64_t; // in ticks
using Quantity = std::int32_t;
using Nanos = std::uint64_t;
using SymbolId = std::uint16_t;

constexpr int kMaxLevels = BOOK_MAX_LEVELS;
constexpr Nanos kSecond = 1000000000ull;

class DeviceError : public std::runtime_error {
public:
  DeviceError(cudaError_t status, const std::string &where)
      : std::runtime_error(where + ": " + cudaGetErrorString(status)), status_(status) {}
  cudaError_t status() const { return status_; }

private:
  cudaError_t status_;
};

inline void check(cudaError_t status, const char *call, int line) {
  if (status != cudaSuccess) {
    throw DeviceError(status, std::string(call) + " at line " + std::to_string(line));
  }
}

template <class T>
BOOK_HD constexpr T clamp(T value, T low, T high) {
  return value < low ? low : high < value ? high : value;
}

template <class T>
BOOK_HD constexpr T divide_up(T top, T bottom) {
  return (top + bottom - 1) / bottom;
}

} // namespace book

#endif // BOOK_CONFIG_H
