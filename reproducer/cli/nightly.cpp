// gpurepro nightly
#include "reproducer/nightly/nightly.h"

#include "reproducer/case/storage.h"
#include "reproducer/cli/subcommands.h"
#include "reproducer/nightly/outputs/outputs.h"

namespace gpurepro::cli {
namespace {

using namespace nightly;

struct Options {
  std::string config;
  std::string shard;
  std::string run;
  bool init = false;
  bool merge = false;
};

json::Value groupJson(const FailureRecord &failure, size_t cells) {
  const Investigation &investigation = failure.investigation;
  auto file = [&](const char *name) {
    return investigation.bundled ? jsonText(investigation.folder + "/" + name) : nullptr;
  };
  return json::Object{
      {"message", jsonText(failure.evidence.message())},
      {"cells", cells},
      {"case", investigation.folder.empty() ? nullptr : jsonText(investigation.folder)},
      {"boundaries", toJson(investigation.boundaries)},
      {"issue", file(issueFile)},
      {"bundle", file(bundleFile)},
      {"trouble", jsonText(investigation.trouble)}};
}

json::Value nightJson(const Night &night, const nightly::History &history) {
  const NightRecord &counts = history.nights.at(night.number);
  json::Object line{{"night", night.number},
                    {"cells", counts.cells},
                    {"cached", counts.cached},
                    {"skipped", counts.count(Status::Skipped)},
                    {"lost", toJson(night.missing)}};
  for (Status status : {Status::New, Status::Fixed, Status::Known, Status::Flaky}) {
    json::Array cells;
    for (const Finding &finding : night.findings)
      if (finding.status == status)
        cells.push_back(json::Object{{"name", jsonText(finding.cell.id.name)},
                                     {"arch", jsonText(finding.cell.id.arch)},
                                     {"toolchain", jsonText(finding.cell.label)}});
    line[spell(status)] = std::move(cells);
  }
  json::Array groups;
  for (const auto &[id, cells] : night.newByFailure())
    groups.push_back(groupJson(history.failures.at(id), cells.size()));
  line["groups"] = std::move(groups);
  return json::Value(std::move(line));
}

void printMissing(const std::vector<MissingInput> &missing) {
  for (const MissingInput &input : missing)
    printLine(styled(Style::Yellow, "lost " + input.what) + ": " + printable(input.why));
}

void printNight(const Night &night, const nightly::History &history, const Path &output) {
  constexpr size_t mostGroups = 20;
  for (size_t shown = 0; const auto &[id, cells] : night.newByFailure()) {
    if (++shown > mostGroups)
      break;
    const auto &[evidence, streaks, investigation] = history.failures.at(id);
    printLine(styled(Style::Red, "new in " + counted(cells.size(), "cell")) + ": " +
              printable(abbreviate(evidence.message(), 300)));
    if (!investigation.boundaries.empty())
      printLine("  " + printable(describe(investigation.boundaries.front())));
    printLine("  " + printable(investigation.bundled ? investigation.folder + "/" + bundleFile
                                                     : investigation.trouble));
  }
  printMissing(night.missing);
  printLine(styled(Style::Bold, tallyLine(history.nights.at(night.number))));
  printLine(printable((output / pageFile).string()));
}

Expected<int> runOneShard(const Common &common, const Request &request, const std::string &name) {
  Results results = TRY(runShard(request, TRY(parseShard(name))));
  size_t cached = llvm::count_if(results.cells, [](const Cell &cell) { return cell.reused; });
  if (common.json) {
    printJsonLine(json::Object{{"shard", name},
                               {"cells", results.cells.size()},
                               {"cached", cached},
                               {"lost", toJson(results.missing)}});
  } else {
    printMissing(results.missing);
    printLine("shard " + name + ": " + counted(results.cells.size(), "cell") + ", " +
              std::to_string(cached) + " unchanged; `--merge` judges them");
  }
  return results.missing.empty() ? Done : LostToolchain;
}

Expected<int> runNightly(const Common &common, const Options &options) {
  if (options.init + options.merge + !options.shard.empty() > 1)
    return badInput("--init, --shard and --merge do not go together");
  if (options.init) {
    std::string file = options.config.empty() ? "nightly.toml" : options.config;
    TRY(writeStarterConfig(file));
    if (common.json)
      printJsonLine(json::Object{{"config", jsonText(file)}});
    else
      printLine("wrote " + file + "; edit it, then run: gpurepro nightly " + shellQuote(file));
    return Done;
  }
  if (options.config.empty())
    return badInput("no configuration is named", "start one with: gpurepro nightly --init");
  Request request = TRY(makeRequest(options.config, common.settings, options.run));
  if (!options.shard.empty())
    return runOneShard(common, request, options.shard);
  auto [night, history] = TRY(runNight(request, options.merge ? Source::Shards : Source::OwnRuns));
  if (common.json)
    printJsonLine(nightJson(night, history));
  else
    printNight(night, history, request.settings.outputFolder);
  return !night.newByFailure().empty() ? NotDone : night.missing.empty() ? Done : LostToolchain;
}

/// Exit 1 means a new failure, so gpurepro's own errors, such as a full disk, exit 2.
Expected<int> reserveExitOne(Expected<int> status) {
  if (status)
    return status;
  Problem problem = toProblem(status.takeError());
  if (problem.kind != ProblemKind::Interrupted)
    problem.kind = ProblemKind::BadInput;
  return raise(problem);
}

} // namespace

std::vector<Subcommand> nightlySubcommands() {
  auto options = std::make_shared<Options>();
  return {
      {"nightly",
       "Run kernels and saved cases across toolchains, and report what changed",
       "gpurepro nightly nightly.toml -o report",
       {{"[CONFIG]", &options->config, "The TOML configuration"},
        {"--init", &options->init, "Write a configuration to start from [nightly.toml]"},
        {"--shard I/N", &options->shard, "Run part I/N of the matrix, for a later --merge"},
        {"--merge", &options->merge, "Judge the shards' results as one night"},
        {"--run ID", &options->run, "A name that one night's shards and merge share"}},
       [options](const Common &common) { return reserveExitOne(runNightly(common, *options)); }}};
}

} // namespace gpurepro::cli
