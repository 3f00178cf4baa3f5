// What every step of the pipeline works with.
#pragma once

#include "backends/drivers/job.h"
#include "backends/drivers/outcome.h"
#include "backends/process/worker.h"
#include "backends/support/clock.h"
#include "backends/support/parallel.h"
#include "backends/toolchain/toolchains.h"

#include <semaphore>

namespace gpurepro {

/// The user's options.
struct Settings {
  Path outputFolder = "gpurepro-out";
  bool outputFolderIsNamed = false;
  std::vector<Path> sourceFolders = {"."};
  Path buildFolder = ".";
  Strings toolchains; ///< Only these, where there are any.
  Strings archs;
  bool all = false;
  unsigned jobs = 1;
  std::optional<double> timeout;           ///< Of one compile.
  std::optional<unsigned> memoryMebibytes; ///< Of one compile.
  double budget = 1200;                    ///< Of all the work on one case.
  Network network = Network::Online;
  bool useCache = true;
  bool useSandbox = true;
  bool includeSource = false;
  bool anonymize = false;
  std::optional<Path> testScript;
  /// Where a case's code may run. With none, no such code runs.
  std::optional<std::string> device;
  std::optional<Path> generator; ///< The user's own hlo_to_kernel.
};

/// The user's own hlo_to_kernel: the one named by option, or the one in the build folder.
std::optional<Path> ownGenerator(const Settings &settings);

struct Session {
  /// Stands in for the compilers in a test of a step.
  using Replayer = std::function<Outcome(const Job &, const Toolchain &)>;

  explicit Session(const Settings &given) : Session(given, defaultSources(given.network)) {}
  Session(Settings given, ToolchainSources sources, Replayer replayer = {});

  double secondsLeft() const { return settings.budget - caseClock.seconds(); }

  const Settings settings;
  const Isolation isolation;
  /// The limits of one compile, unless a run asks for others.
  const Limits limits;
  Toolchains toolchains;
  const Replayer replayer;
  Workers workers;
  /// Runs from the start of the work on the current case.
  Stopwatch caseClock;
  /// Keeps the compilers that run at once to `settings.jobs`, however the callers nest.
  std::counting_semaphore<> slots;
  /// The controls that a toolchain has passed in this process.
  Synchronized<std::set<std::string>> passedControls;
  /// The slower runs of this process. They serve later steps, also under `--no-cache`.
  Synchronized<std::map<std::string, Outcome>> ownOutcomes;
};

} // namespace gpurepro
