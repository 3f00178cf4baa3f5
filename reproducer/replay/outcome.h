// What a run gave, and how that is judged.
#pragma once

#include "backends/command.h"
#include "reproducer/diagnostics/recognize.h"

namespace gpurepro {

struct Outcome {
  ExitStatus status;
  /// Not empty when the toolchain could not run the job at all: why not.
  std::string unavailable;
  /// The stage that stopped, where running showed it.
  std::optional<Stage> stage;
  /// What the commands printed, warnings too.
  std::string output;
  double seconds = 0;
  uint64_t peakBytes = 0;
  /// The toolchain's programs that ran, in order.
  std::vector<Command> ran;
  /// The command lines of the stages that nvcc itself started, in order.
  Strings steps;
  /// What this run stood in for, such as a stage that the worker ran instead of the toolchain.
  Strings assumptions;
  /// The system's headers that the compilers read. The toolchain's own are left out.
  Strings headers;
  /// The files that `RunOptions::keep` asked for.
  Files products;
  bool cached = false;

  bool passed() const { return unavailable.empty() && status.ok(); }

  static void fields(auto &self, auto field) {
    field("status", self.status);
    field("stage", self.stage);
    field("output", self.output);
    field("seconds", self.seconds);
    field("peak_bytes", self.peakBytes);
    field("ran", self.ran);
    field("steps", self.steps);
    field("assumptions", self.assumptions);
    field("headers", self.headers);
  }
};

enum class Verdict { Pass, Reproduced, Flaky, Different, Unavailable };
constexpr auto spellings(Verdict) {
  return std::array{"pass", "reproduced", "flaky", "different", "unavailable"};
}

inline bool isBad(Verdict verdict) {
  return verdict == Verdict::Reproduced || verdict == Verdict::Flaky;
}

/// The failure in an outcome that ran and did not pass.
Diagnosis diagnose(const Outcome &outcome);

/// One run is never `Flaky`; see sample.h.
Verdict judge(const Outcome &outcome, const Signature &wanted);

} // namespace gpurepro
