// A list of kernel launches, and how their results are judged. The launchers are built from this
// too, on machines with no LLVM, so it uses C++17's library alone.
//
// A plan works on two buffers. One holds the inputs. The other starts filled with `guardByte`, and
// has a place for each launch's result, with guard bytes on both sides.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpurepro::launcher {

constexpr char guardByte = '\xA5';
constexpr uint64_t guardBytes = 256;

/// Starts every line that reports a failure at run time.
constexpr const char *errorPrefix = "launch: error: ";
/// The launcher's exit status where there is no driver or no such device.
constexpr int noDeviceStatus = 69;

struct Argument {
  enum Kind : char { Int32 = 'w', Int64 = 'l', Input = 'i', Output = 'o' };
  Kind kind = Int32;
  uint64_t value = 0; ///< For a pointer, its offset in the buffer.
};

/// What a result's elements are. Integers must be equal. For floating point, any NaN equals any
/// other, and the zeros are equal.
struct Comparison {
  bool floating = false;
  unsigned partBytes = 1;
  unsigned parts = 1; ///< Two for complex numbers, which are held to the ULP of the larger part.
  unsigned ulps = 0;
  double floor = 0; ///< Smaller results are held to the ULP of this.

  uint64_t bytes() const { return uint64_t{partBytes} * parts; }
};

struct KernelLaunch {
  std::string symbol;
  unsigned grid = 1;
  unsigned block = 1;
  uint64_t output = 0; ///< The offset of the result.
  uint64_t count = 0;  ///< Its elements.
  Comparison comparison;
  std::vector<Argument> arguments;
};

struct Plan {
  std::vector<KernelLaunch> launches;
  uint64_t outputBytes = 0;

  std::string print() const;
  /// Empty for another version's text, or for a result that lies outside the buffer.
  static std::optional<Plan> parse(const std::string &text);
};

struct Mismatch {
  size_t launch = 0;
  /// Negative, or past the end, for a write to the guard bytes.
  int64_t element = 0;
  bool inGuard = false;

  /// The error line, then a line on where it is.
  std::string describe(const Plan &plan) const;
};

/// Both buffers have `plan.outputBytes`.
std::optional<Mismatch> firstMismatch(const Plan &plan, std::string_view expected,
                                      std::string_view actual);

} // namespace gpurepro::launcher
