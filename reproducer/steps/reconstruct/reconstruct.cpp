#include "reproducer/steps/reconstruct/reconstruct.h"

#include "backends/drivers/driver.h"
#include "reproducer/diagnostics/wording.h"
#include "reproducer/kernel_jobs/from_failure.h"
#include "reproducer/steps/reconstruct/build_files.h"
#include "reproducer/steps/reconstruct/logged_command.h"
#include "reproducer/steps/reconstruct/reproduce.h"

namespace gpurepro {

Expected<std::vector<Failure>> gpuFailures(const Settings &settings, const ScanResult &scanned) {
  std::vector<Failure> failures = scanned.failures;
  for (Failure failure : scanned.undecided) {
    if (failure.tool == Tool::HostCompiler)
      continue;
    SourceTree tree(settings.sourceFolders, settings.buildFolder, failure.folder);
    std::optional<RecordedCommand> recorded = TRY(findRecordedCommand(tree, failure));
    if (!recorded)
      continue;
    Command command = commandOf(failure, recorded->argv);
    std::optional<Vendor> vendor = driverOf(command.role).vendor(command);
    if (!vendor || std::ranges::any_of(failures, [&](const Failure &known) {
          return sameFailure(known.signature, failure.signature) &&
                 (!failure.signature.bare || known.source == failure.source);
        }))
      continue;
    failure.vendor = *vendor;
    failure.driver = failure.tool = *toolNamed(recorded->argv[0]);
    failure.archs = architecturesOf(command);
    failures.push_back(failure);
  }
  return failures;
}

Expected<Case> reconstruct(Session &session, const Failure &failure, const PrivateNames &names,
                           OnSlowReplay onSlowReplay) {
  Case subject = {.failure = failure, .signature = failure.signature, .privateNames = names};
  Drafts drafts = {.onSlowReplay = std::move(onSlowReplay)};
  if (failure.signature.kind == FailureKind::Runtime) {
    subject.missing = "a load error needs the program and its GPU; to compare what the program "
                      "holds with what the GPU needs, run `gpurepro explain CASE --binary FILE "
                      "--arch ARCH`";
    return subject;
  }
  // A refused GCC is newer than the newest one that the message allows.
  for (const ComplaintFound &complaint : complaintsIn(failure.signature.message))
    if (unsigned newest = 0; complaint.kind == Complaint::RefusedHostCompiler &&
                             !StringRef(complaint.second).getAsInteger(10, newest))
      if (Release least = {Family::Gcc, llvm::VersionTuple(newest + 1)};
          Release::parse(failure.hostCompiler) < least)
        subject.failure.hostCompiler = least.name();
  if (failure.tool == Tool::HostCompiler) {
    TRY(draftExact(session, failure, drafts));
  } else if (isGeneratorFailure(failure)) {
    TRY(draftGenerated(session, failure, drafts));
  } else {
    TRY(draftExact(session, failure, drafts));
    draftDumped(failure, drafts);
    TRY(draftSynthesized(session, failure, drafts));
  }
  TRY(reproduce(session, subject, std::move(drafts)));
  return subject;
}

} // namespace gpurepro
