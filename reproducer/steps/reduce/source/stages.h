// A driver's own stages, run without the driver: its preprocessor, and the stage that fails.
#pragma once

#include "reproducer/replay/replay.h"
#include "reproducer/steps/reduce/source/preprocessed.h"

namespace gpurepro::reducer {

/// For a job of one nvcc, hipcc or clang command, on one toolchain. Thread-safe.
class Stages {
public:
  Stages(Session &session, const Toolchain &toolchain, std::optional<Stage> failing)
      : session(session), toolchain(toolchain), failing(failing) {}

  /// The source as the failing stage sees it, or none where it does not get that far.
  Expected<std::optional<std::string>> preprocess(const Job &job);

  /// Compiles `text`, after its `prelude`, as `driver` would, up to the failing stage. None where
  /// that stage cannot be run alone.
  Expected<std::optional<Job>> compile(const Job &job, StringRef prelude, StringRef text);

private:
  /// The commands that the driver would start, less its preprocessors.
  Expected<std::vector<Command>> stepsOf(const Job &job);
  Session &session;
  const Toolchain &toolchain;
  std::optional<Stage> failing;
  std::mutex mutex;
  std::map<Strings, std::vector<Command>> listed;
};

} // namespace gpurepro::reducer
