#pragma once

#include "backends/drivers/job.h"
#include "backends/drivers/outcome.h"
#include "backends/drivers/plan.h"
#include "backends/process/worker.h"
#include "backends/toolchain/toolchain.h"

namespace gpurepro {

/// Why a toolchain cannot take an input at all. Such a run says nothing about a failure.
enum class Refusal { None, Architecture, Other };

/// One run of a job in progress: its scratch folder, and the outcome so far.
struct Workspace {
  const Toolchain &toolchain;
  Workers &workers;
  Path folder;
  Isolation isolation;
  Limits limits;
  /// The reproducer's recognizer, for the drivers that decide what to run next by a refusal.
  Refusal (*refusalIn)(StringRef output);
  std::stop_token stop;
  /// Where the job's code may run. With none, it does not run.
  std::optional<std::string> device;
  Outcome outcome;

  /// Runs one of the toolchain's programs in the sandbox. Sets `outcome`'s status and stage, and
  /// appends to the rest. An `Unavailable` error, here or in a caller, becomes the job's outcome.
  Error run(const Command &command);

  /// The system's headers that the programs have read so far, without the toolchain's own.
  Strings headersRead() const;
};

/// `Unavailable` when the toolchain lacks one of the command's needs.
Expected<Invocation> invocationOf(const Command &command, const Toolchain &toolchain);

} // namespace gpurepro
