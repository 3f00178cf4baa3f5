#pragma once

#include "backends/process/worker.h"
#include "backends/toolchain/toolchain.h"
#include "reproducer/replay/outcome.h"

namespace gpurepro {

/// One run of a job in progress: its scratch folder, and the outcome so far. The roles that
/// gpurepro carries out itself are written against this.
struct Workspace {
  const Toolchain &toolchain;
  Workers &workers;
  Path folder;
  Isolation isolation;
  Limits limits;
  std::stop_token stop;
  std::optional<std::string> device; ///< As in `Settings`.
  Outcome outcome;

  /// Runs one of the toolchain's programs in the sandbox. Sets `outcome`'s status and stage, and
  /// appends to the rest. An `Unavailable` error, here or in a caller, becomes the job's outcome.
  Error run(const Command &command);
};

} // namespace gpurepro
