// What a run of a job gave.
#pragma once

#include "backends/drivers/command.h"
#include "backends/process/process.h"

namespace gpurepro {

struct Outcome {
  ExitStatus status;
  /// Why the toolchain could not run the job at all. Empty when it could.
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

} // namespace gpurepro
