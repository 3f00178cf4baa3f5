#include "reproducer/symptoms/symptom.h"

#include "backends/support/regex.h"

#include <cmath>

namespace gpurepro {
namespace {

/// A compile counts as hanging when it takes this many times as long as a passing one.
constexpr double slowdown = 10;

std::string prints(StringRef text) { return "prints " + shellQuote(text); }

class Crash : public Symptom {
  const char *verb() const override { return "crashes"; }
  bool mayBeFlaky() const override { return true; }

  Strings shellTests(const Signature &signature, const Sample &seen) const override {
    if (!signature.bare || !StringRef(seen.output).contains("Stack dump"))
      return Symptom::shellTests(signature, seen);
    if (signature.pass.empty())
      return {prints("Stack dump"), "! " + prints("error in backend"), "! " + prints("LLVM ERROR")};
    return {prints("Stack dump"), prints(StringRef(signature.pass).split('<').first)};
  }
};

class Hang : public Symptom {
  const char *verb() const override { return "hangs"; }
  bool isLimit() const override { return true; }

  Limits tightened(Limits limits, const Sample &good) const override {
    constexpr double leastSeconds = 2;
    limits.seconds = std::min(limits.seconds, std::max(leastSeconds, slowdown * good.seconds));
    return limits;
  }
  Limits widened(Limits limits, const Sample &good) const override {
    limits.seconds = std::max(limits.seconds, slowdown * good.seconds);
    return limits;
  }
  std::string shellGuard(const Limits &limits) const override {
    return "timeout " + std::to_string(std::lround(std::ceil(limits.seconds))) + " ";
  }
};

class OutOfMemory : public Symptom {
  const char *verb() const override { return "runs out of memory"; }
  bool isLimit() const override { return true; }

  Limits tightened(Limits limits, const Sample &good) const override {
    constexpr uint64_t growth = 8, leastBytes = 512 << 20;
    limits.memoryBytes =
        std::min(limits.memoryBytes, std::max(leastBytes, growth * good.peakBytes));
    return limits;
  }
  std::string shellGuard(const Limits &limits) const override {
    return "# shellcheck disable=SC3045\n  ulimit -d " + std::to_string(limits.memoryBytes >> 10) +
           "\n  ";
  }
  Strings shellTests(const Signature &signature, const Sample &seen) const override {
    if (!signature.bare)
      return Symptom::shellTests(signature, seen);
    return {
        R"(printf '%s\n' "$output" | grep -v '^#' | grep -qiE 'out of memory|bad_alloc|allocat|Killed')"};
  }
};

class WrongAtRunTime : public Symptom {
  const char *verb() const override { return "fails at run time"; }
};

/// The pieces of the message that every run of this bug prints.
Strings stablePieces(const Signature &signature, StringRef output) {
  static const LazyRE2 placeholder = {R"(\b(?:FILE|TEMP|NODE|N)\b|%N|')"};
  constexpr size_t shortest = 3;
  std::string message = comparableMessage(signature.message);
  if (output.contains(message))
    return {message};
  Strings pieces;
  RE2::GlobalReplace(&message, *placeholder, "\n");
  for (StringRef piece : splitLines(message))
    if (piece = piece.trim(); piece.size() >= shortest && output.contains(piece))
      pieces.push_back(piece.str());
  return pieces;
}

} // namespace

Strings Symptom::shellTests(const Signature &signature, const Sample &seen) const {
  Strings tests = signature.bare ? Strings() : stablePieces(signature, seen.output);
  std::ranges::transform(tests, tests.begin(), prints);
  if (tests.empty())
    tests.push_back("[ \"$status\" = " + std::to_string(seen.status.shellCode()) + " ]");
  return tests;
}

const Symptom &symptomOf(const Signature &signature) {
  static const Symptom error;
  static const Crash crash;
  static const Hang hang;
  static const OutOfMemory outOfMemory;
  static const WrongAtRunTime runtime;
  static const std::array<const Symptom *, 5> byKind = {&error, &crash, &hang, &outOfMemory,
                                                        &runtime};
  return *byKind[static_cast<size_t>(signature.kind)];
}

} // namespace gpurepro
