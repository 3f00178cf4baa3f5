#include "reproducer/nightly/nightly.h"

#include "backends/support/interrupt.h"
#include "backends/support/progress.h"
#include "reproducer/nightly/history_file.h"
#include "reproducer/nightly/outputs/outputs.h"
#include "reproducer/nightly/retention.h"
#include "reproducer/nightly/toolchains.h"
#include "reproducer/nightly/triage.h"
#include "reproducer/upkeep/cache.h"

#include <ctime>

namespace gpurepro::nightly {
namespace {

constexpr std::chrono::weeks outcomeLifetime(2);

Error checkHasWork(const Config &config, const std::string &file) {
  if (config.kernels.empty() && config.cases.empty() && config.logs.empty())
    return badInput(file + " names nothing to run",
                    R"(add kernels = ["less_*"], cases = ["cases/*"] or logs = ["logs"])");
  if (config.toolchains.empty() && !(config.kernels.empty() && config.cases.empty()))
    return badInput(file + " names no toolchain", R"(add toolchains = ["cuda@latest"])");
  if (config.archs.empty() && !config.kernels.empty())
    return badInput(file + " names kernels but no architecture", R"(add archs = ["sm_80"])");
  return Error::success();
}

/// Rejects a configuration in which nothing ran, and notes unused cases and architectures.
Error checkPairing(const Config &config, const Rows &rows, const Results &results) {
  if (!results.missing.empty())
    return Error::success();
  if (results.cells.empty() && config.logs.empty())
    return badInput("no kernel or case pairs with any of the toolchains",
                    "an sm_ architecture takes CUDA or LLVM, a gfx one ROCm or LLVM, and a case "
                    "the programs that it was saved with");
  std::set<StringRef> names, archs;
  for (const Cell &cell : results.cells) {
    names.insert(cell.id.name);
    archs.insert(cell.id.arch);
  }
  for (const auto &[name, subject] : rows.cases)
    if (!names.contains(name))
      progress::note("the case " + name + " was not run: " +
                     (runsCode(*subject.job) ? "its code runs only on a `gpu` that is named"
                                             : "none of the toolchains has a part in it"));
  for (const std::string &arch : config.archs)
    if (!archs.contains(arch) && !rows.kernels.empty())
      progress::note("none of the toolchains compiles for " + arch);
  return Error::success();
}

} // namespace

Expected<Request> makeRequest(const Path &configFile, Settings settings, std::string run) {
  Config config = TRY(readConfig(configFile));
  if (!settings.toolchains.empty())
    config.toolchains.clear();
  for (const std::string &name : std::exchange(settings.toolchains, {})) {
    TRY(checkToolchainEntry(name));
    addOnce(config.toolchains, isFolder(name) ? std::filesystem::absolute(name).string() : name);
  }
  if (!settings.archs.empty())
    config.archs.clear();
  for (const std::string &arch : std::exchange(settings.archs, {}))
    addOnce(config.archs, arch);
  config.gpu = settings.device.value_or(config.gpu);
  TRY(checkGpu(config.gpu));
  settings.device.reset();
  if (config.gpu != noGpu)
    settings.device = config.gpu == anyGpu ? "gpu" : config.gpu;
  if (config.output && !settings.outputFolderIsNamed)
    settings.outputFolder = *config.output;
  settings.outputFolder = realPath(settings.outputFolder);
  TRY(checkHasWork(config, configFile));
  return Request{config, settings, std::move(run)};
}

Expected<NightResult> runNight(const Request &request, Source source) {
  const auto &[config, settings, run] = request;
  FileLock lock = TRY(lockHistory(config.history));
  const History before = TRY(loadHistory(config.history));
  TRY(prepareOutputFolder(settings.outputFolder));
  Session session(settings);
  Rows rows = TRY(loadRows(config, session.isolation));
  ShardFolder shards(settings.outputFolder, config, rows, run);
  Results results =
      source == Source::Shards ? shards.merge() : TRY(measure(session, config, rows, before, {}));
  TRY(checkPairing(config, rows, results));
  TRY(addLogFailures(config, results));

  History history = before;
  Night night = compare(history, config, std::move(results), std::time(nullptr));
  TRY(triage(settings, config.budget, rows, night, history));
  std::vector<Investigation> forgotten = forgetOldNights(history, night, config.keepNights);
  TRY(checkInterrupt());
  TRY(writeOutputs(settings, night, history));
  closeReported(history);
  TRY(saveHistory(config.history, before, history));

  if (source == Source::Shards)
    shards.clear();
  for (Investigation &investigation : forgotten)
    discardCase(investigation, rows.casePaths);
  // The outcome cache grows only when something ran, so prune it only then.
  if (const NightRecord &counts = history.nights.at(night.number); counts.cached < counts.cells)
    forgetOutcomes(outcomeLifetime);
  return NightResult{std::move(night), std::move(history)};
}

Expected<Results> runShard(const Request &request, Shard shard) {
  Session session(request.settings);
  Rows rows = TRY(loadRows(request.config, session.isolation));
  ShardFolder shards(request.settings.outputFolder, request.config, rows, request.run);
  // Remove last night's file first, so that it cannot be merged if this run dies.
  removeTree(shards.fileOf(shard));
  History history = TRY(loadHistory(request.config.history));
  Results results = TRY(measure(session, request.config, rows, history, shard));
  TRY(shards.write(shard, results));
  forgetOutcomes(outcomeLifetime);
  return results;
}

} // namespace gpurepro::nightly
