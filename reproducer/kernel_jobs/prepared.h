// A folder that builds and runs on a GPU machine that has no gpurepro, and its results.
#pragma once

#include "backends/toolchain/architecture.h"
#include "reproducer/replay/replay.h"

namespace gpurepro {

struct Prepared {
  /// `sh run.sh [ROOT]` runs the folder, and judges the results by itself.
  Files files;
  /// The last commands that made a kernel's module. Their input is among the files.
  std::vector<Command> compiling;
};

/// For a job whose last command is a Role::Launcher. A kernel is compiled here by `toolchain`, and
/// a program on the other machine.
Expected<Prepared> prepareRun(Session &session, const Job &job, const Architecture &arch,
                              const Toolchain &toolchain);

bool isPrepared(const Path &folder);

struct ReadBack {
  Job job;
  std::string arch;
  std::string toolchain;
  Outcome outcome;
};

/// Judges what `run.sh` left in the folder. Runs none of its code.
Expected<ReadBack> readBack(Session &session, const Path &folder);

} // namespace gpurepro
