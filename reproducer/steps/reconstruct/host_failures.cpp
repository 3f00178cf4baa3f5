#include "reproducer/steps/reconstruct/host_failures.h"

#include "backends/support/progress.h"
#include "reproducer/log/command_line.h"
#include "reproducer/replay/series.h"
#include "reproducer/steps/reconstruct/build_files.h"
#include "reproducer/steps/reconstruct/link.h"
#include "reproducer/steps/reconstruct/logged_command.h"
#include "reproducer/steps/reconstruct/project_files.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {

Expected<std::vector<Failure>> hostSuspects(const Settings &settings, const ScanResult &scanned) {
  std::vector<Failure> suspects;
  for (const Failure &failure : scanned.undecided) {
    if (failure.tool != Tool::HostCompiler || llvm::any_of(suspects, [&](const Failure &known) {
          return sameFailure(known.signature, failure.signature);
        }))
      continue;
    Strings argv = failure.command.value_or(Strings());
    if (argv.empty())
      argv = TRY(findRecordedCommand({settings.sourceFolders, settings.buildFolder, failure.folder},
                                     failure))
                 .value_or(RecordedCommand())
                 .argv;
    if (argv.empty() || (isDriverCommand(argv) && !isLink(argv)))
      continue;
    auto isToolkits = [](const Option &option) {
      return option.kind == FlagKind::IncludeFolder &&
             (belongsToToolchain(option.value) ||
              StringRef(option.value).contains_insensitive("cuda"));
    };
    auto isGpuObject = [](StringRef object) { return vendorOfFile(object).has_value(); };
    auto isGpuCommand = [](const LoggedCommand &producer) {
      return isDriverCommand(producer.argv);
    };
    if (isLink(argv) ? llvm::any_of(failure.producers, isGpuCommand) ||
                           llvm::any_of(objectsOf(argv), isGpuObject) || linksCudaRuntime(argv)
                     : llvm::any_of(parseOptions(commandOf(argv)), isToolkits))
      suspects.push_back(failure);
  }
  return suspects;
}

Expected<bool> dependsOnToolkit(Session &session, const Case &subject) {
  const std::string &own = subject.reproduction->toolchain;
  Roles needs = needsOf(*subject.job);
  std::vector<ListedToolchain> all =
      TRY(seriesFor(session, needs, {Family::Cuda, {own}})).candidates;
  llvm::ArrayRef<ListedToolchain> older(
      all.data(), std::ranges::find(all, own, &ListedToolchain::name) - all.begin());
  // Each list's first release that gives a verdict is tried.
  for (const std::vector<ListedToolchain> &list :
       {{older.rbegin(), older.rend()}, older.vec(), std::vector(all.rbegin(), all.rend())})
    for (const ListedToolchain &candidate : list) {
      progress::status("asking whether the toolkit decides it, on " + candidate.name);
      std::string why;
      std::optional<Toolchain> toolchain =
          TRY(obtainIfAvailable(session, candidate.name, needs, why));
      Verdict verdict =
          toolchain ? judge(TRY(replay(session, *subject.job, *toolchain)), subject.signature)
                    : Verdict::Unavailable;
      if (verdict == Verdict::Pass)
        return true;
      if (verdict != Verdict::Unavailable)
        break;
    }
  return false;
}

} // namespace gpurepro
