#include "reproducer/steps/reconstruct/capture.h"

#include "backends/drivers/driver.h"
#include "backends/support/progress.h"
#include "backends/toolchain/sources/installed.h"
#include "reproducer/case/open_case.h"
#include "reproducer/case/storage.h"
#include "reproducer/steps/reconstruct/exact.h"
#include "reproducer/steps/reconstruct/logged_command.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Program.h"

namespace gpurepro {
namespace {

/// The releases that the compiler belongs to. Its folder is remembered, so that a replay finds it.
Expected<Strings> releasesOf(const std::string &compiler, Role role) {
  llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(compiler);
  Path root = realPath(program ? *program : compiler).parent_path().parent_path();
  Toolchains toolchains(Network::Offline);
  for (const Toolchain &own : inspectRoot(root)) {
    if (!own.version(factsOf(role)->family))
      continue;
    if (!toolchains.isInstalled(own.name, {role}))
      TRY(toolchains.add(root));
    return Strings{own.name};
  }
  return Strings();
}

Expected<Case> caseOf(const Settings &settings, const Strings &argv, const Finished &finished,
                      const Limits &limits) {
  Command command = withEnvironmentFlags({*roleOfProgram(argv[0]), {argv.begin() + 1, argv.end()}});
  Failure failure = {.signature = diagnose(finished.output, finished.status).root,
                     .tool = *toolNamed(argv[0]),
                     .driver = toolNamed(argv[0]),
                     .source = findOption(command, FlagKind::Input).value_or(Option()).value,
                     .folder = realPath("."),
                     .archs = architecturesOf(command),
                     .command = argv,
                     .toolchains = TRY(releasesOf(argv[0], command.role)),
                     .output = abbreviate(finished.output, 64 << 10)};
  failure.vendor = driverOf(command.role).vendor(command).value_or(Vendor::Cuda);
  SourceTree everywhere({"/"}, ".", failure.folder);
  Settings offline = settings;
  offline.network = Network::Offline;
  Session session(offline);
  Draft draft =
      TRY(draftFromTree(session, everywhere, {{command, failure.folder}}, IncludePath::Whole, ""));
  sanitizeJob(draft.job, session.isolation, draft.assumptions);
  Strings ignored;
  llvm::copy_if(driverOf(command.role).facts.otherVariables, std::back_inserter(ignored),
                [](const char *name) { return !environmentValue(name).empty(); });
  if (!ignored.empty())
    draft.assumptions.emplace_back(Assumption::Kind::IgnoredVariables, shellJoin(ignored));
  Case subject = {.failure = failure,
                  .signature = failure.signature,
                  .origin = Origin::Exact,
                  .job = draft.job,
                  .assumptions = draft.assumptions,
                  .missing = "it has not been replayed yet; run `gpurepro CASE`"};
  if (finished.status.ending == Ending::TimedOut)
    subject.timeLimit = limits.seconds;
  if (finished.status.ending == Ending::OutOfMemory)
    subject.memoryLimit = limits.memoryBytes;
  subject.folder = TRY(storeCase(subject, settings.outputFolder));
  return subject;
}

} // namespace

Expected<Captured> capture(const Settings &settings, const Strings &argv) {
  constexpr double forever = 1e9;
  Limits limits = {.seconds = settings.timeout.value_or(forever),
                   .memoryBytes = uint64_t{settings.memoryMebibytes.value_or(0)} << 20,
                   .fileBytes = 0};
  Finished finished = TRY(runProcess({.argv = argv, .limits = limits, .streams = Streams::Echoed}));
  Captured captured = {finished.status};
  // Past ccache, or another launcher.
  Strings compiler(llvm::find_if(argv, [](StringRef word) { return roleOfProgram(word); }),
                   argv.end());
  if (finished.status.ok() || compiler.empty())
    return captured;
  // Clang may be the build's host compiler too.
  if (Command command = {*roleOfProgram(compiler[0]), compiler};
      sourceDriverOf(command.role) && !driverOf(command.role).vendor(command))
    return captured;
  Expected<Case> subject = caseOf(settings, compiler, finished, limits);
  if (subject)
    captured.saved = std::move(*subject);
  else
    progress::note("gpurepro: no case was saved: " + toProblem(subject.takeError()).text());
  return captured;
}

} // namespace gpurepro
