#include "reproducer/replay/replay.h"

#include "backends/drivers/driver.h"
#include "backends/process/sandbox.h"
#include "reproducer/diagnostics/wording.h"
#include "reproducer/replay/escapes.h"
#include "reproducer/replay/outcome_cache.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"

namespace gpurepro {
namespace {

Error runCommands(Workspace &workspace, const Job &job) {
  for (const Command &command : job.commands) {
    TRY(driverOf(command.role).run(workspace, command));
    if (!workspace.outcome.passed())
      break;
  }
  return Error::success();
}

/// A compiler that could not write says nothing about its input, whatever it printed.
bool ranOutOfDisk(const Outcome &outcome, const Path &folder) {
  constexpr uintmax_t nearlyFull = 1 << 20;
  std::error_code unknown;
  return !outcome.status.ok() && (reportsFullDisk(outcome.output) ||
                                  std::filesystem::space(folder, unknown).available < nearlyFull);
}

Expected<Outcome> runFresh(Session &session, const Job &job, const Toolchain &toolchain,
                           const RunOptions &options) {
  if (static const bool confined = confinesFiles(Isolation::Landlock);
      !confined && session.isolation == Isolation::Landlock)
    if (std::string line = findEscape(job.files); !line.empty())
      return Outcome{
          .unavailable =
              "nothing here can keep a compiler from your files, and the input may read one (" +
              abbreviate(line, 100) + "); install bubblewrap, or allow namespaces"};
  session.slots.acquire();
  llvm::scope_exit release([&] { session.slots.release(); });
  ScratchFolder folder = TRY(ScratchFolder::create());
  TRY(writeFiles(folder.path(), job.files));
  Workspace workspace = {toolchain,
                         session.workers,
                         folder.path(),
                         session.isolation,
                         options.limits.value_or(session.limits),
                         refusalIn,
                         options.stop,
                         session.settings.device};
  Outcome &outcome = workspace.outcome;
  if (Error error = runCommands(workspace, job))
    outcome.unavailable = TRY(takeUnavailable(std::move(error)));
  if (ranOutOfDisk(outcome, folder.path()))
    return failed("the disk that holds " + cacheFolder().string() + " is full",
                  "free some disk space and run again");
  outcome.headers = workspace.headersRead();
  if (!options.keep.empty())
    outcome.products = TRY(readFiles(folder.path(), options.keep));
  return std::move(outcome);
}

/// Fetches the toolkit headers that a run misses, and runs again. A toolchain that cannot be given
/// them is unavailable, since a missing package says nothing about the failure.
Expected<Outcome> runWithLibraries(Session &session, const Job &job, const Toolchain &toolchain,
                                   const RunOptions &options) {
  // Code that tests for one library's header often assumes the others, as in a whole toolkit.
  if (toolchain.has(Role::CudaHeaders))
    for (const ToolkitLibrary *library : librariesProbedBy(job.files))
      if (!isFile(toolchain.parts.at(Role::CudaHeaders) / library->mainHeader) &&
          !isFile(libraryMarker(libraryFolderOf(toolchain), *library)))
        llvm::consumeError(session.toolchains.obtainHeaders(toolchain, *library));
  for (std::set<const ToolkitLibrary *> fetched;;) {
    Outcome outcome = TRY(runFresh(session, job, toolchain, options));
    std::string header = outcome.passed() ? "" : missingHeader(outcome.output);
    const ToolkitLibrary *library = libraryOfHeader(header);
    if (!library || !toolchain.has(Role::CudaHeaders) ||
        isFile(toolchain.parts.at(Role::CudaHeaders) / library->mainHeader))
      return outcome;
    if (fetched.insert(library).second) {
      if (Error error = session.toolchains.obtainHeaders(toolchain, *library))
        return Outcome{.unavailable = TRY(takeUnavailable(std::move(error)))};
      continue;
    }
    // The release's own package lacks the header, which is a real failure. A borrowed one may
    // differ.
    if (!TRY(readFile(libraryMarker(libraryFolderOf(toolchain), *library))).empty())
      outcome.unavailable = "the borrowed headers of " + toolchain.name + " lack " + header;
    return outcome;
  }
}

} // namespace

Expected<Outcome> replay(Session &session, const Job &job, const Toolchain &toolchain,
                         const RunOptions &options) {
  if (session.replayer)
    return session.replayer(job, toolchain);
  if (!options.keep.empty() || runsCode(job))
    return runWithLibraries(session, job, toolchain, options);
  Limits limits = options.limits.value_or(session.limits);
  std::string key = outcomeKey(job, toolchain);
  bool mayReuse = options.freshness == Freshness::Cached,
       usesDisk = mayReuse && session.settings.useCache;
  std::optional<Outcome> known;
  if (mayReuse && session.ownOutcomes->contains(key))
    known = session.ownOutcomes->find(key)->second;
  else if (usesDisk)
    known = loadOutcome(key);
  // An outcome holds under any limits that it stayed within.
  if (known && known->seconds <= limits.seconds &&
      (!limits.memoryBytes || known->peakBytes <= limits.memoryBytes)) {
    known->cached = true;
    return *known;
  }
  Outcome outcome = TRY(runWithLibraries(session, job, toolchain, options));
  constexpr double worthKeeping = 0.2;
  if (outcome.seconds > worthKeeping && isReusable(outcome))
    session.ownOutcomes->emplace(key, outcome);
  if (usesDisk && isReusable(outcome))
    TRY(storeOutcome(key, outcome));
  return outcome;
}

} // namespace gpurepro
