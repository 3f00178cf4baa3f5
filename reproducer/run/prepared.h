// A folder that builds and runs on a GPU machine that has no gpurepro, and its results.
#pragma once

#include "kernels/architecture.h"
#include "reproducer/replay/replay.h"

namespace gpurepro {

/// The folder's files, for a job whose last command is a Role::Launcher. `sh run.sh [ROOT]` runs
/// it, and judges the results by itself. A kernel is compiled here by `toolchain`, and a program
/// there.
Expected<Files> preparedFiles(Session &session, const Job &job, const kernels::Architecture &arch,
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
