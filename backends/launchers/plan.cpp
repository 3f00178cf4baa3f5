#include "backends/launchers/plan.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <sstream>

namespace gpurepro::launcher {
namespace {

constexpr const char *heading = "gpurepro-plan-1";

struct FloatFormat {
  int fractionBits;
  int largestExponent;
};

FloatFormat formatOf(unsigned bytes) {
  return bytes == 2   ? FloatFormat{10, 15}
         : bytes == 4 ? FloatFormat{23, 127}
                      : FloatFormat{52, 1023};
}

/// Compilers of C++17 need not have a type for f16, so all three are decoded alike. An infinity
/// becomes the power of two after the largest number, one ULP from it.
long double decode(const char *bytes, unsigned size) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes, size);
  auto [fractionBits, largestExponent] = formatOf(size);
  uint64_t unit = uint64_t{1} << fractionBits;
  uint64_t fraction = bits & (unit - 1);
  int topField = 2 * largestExponent + 1;
  int field = static_cast<int>(bits >> fractionBits) & topField;
  if (field == topField && fraction != 0)
    return NAN;
  long double value = std::ldexp(static_cast<long double>(field ? unit + fraction : fraction),
                                 std::max(field, 1) - largestExponent - fractionBits);
  return bits >> (8 * size - 1) ? -value : value;
}

bool agree(const Comparison &comparison, const char *expected, const char *actual) {
  if (std::memcmp(expected, actual, comparison.bytes()) == 0)
    return true;
  if (!comparison.floating)
    return false;
  FloatFormat format = formatOf(comparison.partBytes);
  long double infinity = std::ldexp(1.0L, format.largestExponent + 1);
  long double scale = std::max<long double>(comparison.floor, 4 / infinity);
  long double distance = 0;
  bool bothEndless[2] = {false, false};
  for (unsigned part = 0; part < comparison.parts; ++part) {
    long double wanted = decode(expected + part * comparison.partBytes, comparison.partBytes);
    long double got = decode(actual + part * comparison.partBytes, comparison.partBytes);
    bothEndless[0] |= !(std::fabs(wanted) < infinity);
    bothEndless[1] |= !(std::fabs(got) < infinity);
    scale = std::fmax(scale, std::fabs(wanted));
    if (std::isnan(wanted) != std::isnan(got))
      distance = INFINITY;
    distance = std::fmax(distance, std::fabs(wanted - got));
  }
  // Libraries differ on which parts of a complex infinity are NaN.
  if (comparison.parts == 2 && comparison.ulps > 0 && bothEndless[0])
    return bothEndless[1];
  return distance <= std::ldexp(static_cast<long double>(comparison.ulps),
                                std::ilogb(scale) - format.fractionBits);
}

bool isSound(const KernelLaunch &launch, uint64_t outputBytes) {
  const Comparison &comparison = launch.comparison;
  return comparison.partBytes >= 1 && comparison.partBytes <= 8 && comparison.parts >= 1 &&
         comparison.parts <= 2 && launch.output >= guardBytes && launch.output <= outputBytes &&
         launch.count <= outputBytes &&
         launch.output + launch.count * comparison.bytes() + guardBytes <= outputBytes;
}

} // namespace

std::string Plan::print() const {
  std::ostringstream text;
  text << heading << ' ' << outputBytes << '\n';
  for (const KernelLaunch &launch : launches) {
    const Comparison &comparison = launch.comparison;
    text << launch.symbol << ' ' << launch.grid << ' ' << launch.block << ' ' << launch.output
         << ' ' << launch.count << ' ' << comparison.floating << ' ' << comparison.partBytes << ' '
         << comparison.parts << ' ' << comparison.ulps << ' ' << comparison.floor;
    for (const Argument &argument : launch.arguments)
      text << ' ' << static_cast<char>(argument.kind) << argument.value;
    text << '\n';
  }
  return text.str();
}

std::optional<Plan> Plan::parse(const std::string &text) {
  constexpr uint64_t largestBuffer = uint64_t{1} << 30;
  std::istringstream lines(text);
  Plan plan;
  std::string line;
  if (!(lines >> line >> plan.outputBytes) || line != heading || plan.outputBytes > largestBuffer)
    return std::nullopt;
  while (std::getline(lines >> std::ws, line)) {
    std::istringstream words(line);
    KernelLaunch &launch = plan.launches.emplace_back();
    Comparison &comparison = launch.comparison;
    words >> launch.symbol >> launch.grid >> launch.block >> launch.output >> launch.count >>
        comparison.floating >> comparison.partBytes >> comparison.parts >> comparison.ulps >>
        comparison.floor;
    if (!words || !isSound(launch, plan.outputBytes))
      return std::nullopt;
    for (char kind = 0; words >> kind;) {
      Argument &argument = launch.arguments.emplace_back();
      argument.kind = static_cast<Argument::Kind>(kind);
      if (std::string_view("wlio").find(kind) == std::string_view::npos ||
          !(words >> argument.value))
        return std::nullopt;
    }
  }
  return plan;
}

std::string Mismatch::describe(const Plan &plan) const {
  const KernelLaunch &failed = plan.launches[launch];
  return errorPrefix + std::string(inGuard ? "write outside the result" : "wrong result") + "\n  " +
         failed.symbol + ", launched on " + std::to_string(failed.count) +
         (failed.count == 1 ? " element" : " elements") + ": first bad element " +
         std::to_string(element) + "\n";
}

std::optional<Mismatch> firstMismatch(const Plan &plan, std::string_view expected,
                                      std::string_view actual) {
  for (size_t index = 0; index < plan.launches.size(); ++index) {
    const KernelLaunch &launch = plan.launches[index];
    uint64_t bytes = launch.comparison.bytes();
    uint64_t end = launch.output + launch.count * bytes;
    size_t before =
        actual.substr(launch.output - guardBytes, guardBytes).find_last_not_of(guardByte);
    size_t after = actual.substr(end, guardBytes).find_first_not_of(guardByte);
    if (before != std::string_view::npos)
      return Mismatch{index, -1 - static_cast<int64_t>((guardBytes - 1 - before) / bytes), true};
    if (after != std::string_view::npos)
      return Mismatch{index, static_cast<int64_t>(launch.count + after / bytes), true};
    for (uint64_t at = launch.output; at < end; at += bytes)
      if (!agree(launch.comparison, &expected[at], &actual[at]))
        return Mismatch{index, static_cast<int64_t>((at - launch.output) / bytes)};
  }
  return std::nullopt;
}

} // namespace gpurepro::launcher
