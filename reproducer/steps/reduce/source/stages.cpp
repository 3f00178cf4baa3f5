#include "reproducer/steps/reduce/source/stages.h"

#include "backends/drivers/driver.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro::reducer {

static const SourceDriver &driverIn(const Job &job) {
  return *sourceDriverOf(job.commands.front().role);
}

Expected<std::vector<Command>> Stages::stepsOf(const Job &job) {
  const Command &driver = job.commands.front();
  {
    std::lock_guard guard(mutex);
    if (auto known = listed.find(driver.args); known != listed.end())
      return known->second;
  }
  Job listing = {{driverIn(job).listing(driver)}, job.source, {{job.source, ""}}};
  Outcome outcome = TRY(replay(session, listing, toolchain, {.freshness = Freshness::Fresh}));
  std::lock_guard guard(mutex);
  return listed[driver.args] =
             outcome.passed() ? driverIn(job).readListing(outcome) : std::vector<Command>();
}

Expected<std::optional<std::string>> Stages::preprocess(const Job &job) {
  if (isPreprocessedFile(job.source))
    return job.files.at(job.source);
  constexpr const char *preprocessedFile = SourceDriver::preprocessedFile;
  std::optional<Command> command =
      driverIn(job).preprocessor(job.commands.front(), TRY(stepsOf(job)), failing);
  if (!command)
    return std::nullopt;
  Job shielded = {{*command}, job.source, job.files};
  // Such a source defines the keywords itself, and the result will not.
  if (!hasLineMarkers(job.files.at(job.source)))
    shielded = shieldKeywords(std::move(shielded));
  Outcome outcome = TRY(replay(session, shielded, toolchain, {.keep = preprocessedFile}));
  if (!outcome.passed() || !outcome.products.contains(preprocessedFile))
    return std::nullopt;
  return std::move(outcome.products.at(preprocessedFile));
}

Expected<std::optional<Job>> Stages::compile(const Job &job, StringRef prelude, StringRef text) {
  std::optional<Job> staged = driverIn(job).stageJob(TRY(stepsOf(job)), failing);
  if (staged) {
    staged->source = SourceDriver::preprocessedFile;
    // The prelude counts as a system header, and some messages quote the source's name.
    staged->files[staged->source] =
        ("# 1 \"prelude\" 3\n" + prelude + "\n# 1 \"" + job.source + "\"\n" + text).str();
  }
  return staged;
}

} // namespace gpurepro::reducer
