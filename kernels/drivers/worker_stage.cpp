#include "kernels/drivers/worker_stage.h"

#include <csignal>

namespace gpurepro {

Role libraryRole(Vendor vendor) {
  return vendor == Vendor::Rocm ? Role::DeviceLibraries : Role::Libdevice;
}

Expected<Strings> deviceLibraries(const Toolchain &toolchain, Vendor vendor, StringRef mlir) {
  if (!kernels::callsDeviceLibrary(mlir))
    return Strings{};
  Path library = TRY(toolchain.part(libraryRole(vendor)));
  if (vendor == Vendor::Rocm)
    return Strings{library / "ocml.bc", library / "ockl.bc"};
  return Strings{library};
}

Error cannotTell(Error error) {
  Problem problem = toProblem(std::move(error));
  if (problem.kind == ProblemKind::Failed)
    problem.kind = ProblemKind::Unavailable;
  return raise(problem);
}

Error recordWorkerCrash(Workspace &workspace, Error error, Stage stage) {
  Problem problem = toProblem(std::move(error));
  auto [ending, printed] = StringRef(problem.cause).split(" ended (").second.split("): ");
  std::optional<ExitStatus> status;
  for (ExitStatus known : {ExitStatus{Ending::Exited, 1},
                           {Ending::Signalled, SIGABRT},
                           {Ending::Signalled, SIGSEGV},
                           {Ending::Signalled, SIGBUS},
                           {Ending::Signalled, SIGFPE},
                           {Ending::Signalled, SIGILL},
                           {Ending::Signalled, SIGTRAP},
                           {Ending::TimedOut},
                           {Ending::OutOfMemory}})
    if (known.text() == ending)
      status = known;
  if (problem.kind != ProblemKind::Failed || !status)
    return cannotTell(raise(problem));
  workspace.outcome.status = *status;
  workspace.outcome.stage = stage;
  workspace.outcome.output += printed;
  return Error::success();
}

Error lowerToFile(Workspace &workspace, const kernels::LowerRequest &request,
                  const std::string &file) {
  Expected<kernels::Lowered> lowered = kernels::lower(workspace.workers, request);
  if (!lowered)
    return recordWorkerCrash(workspace, lowered.takeError(), Stage::LlvmCodegen);
  if (lowered->retargeted)
    addOnce(workspace.outcome.assumptions,
            "The kernel was written for the other vendor's GPUs, and gpurepro retargeted it.");
  return writeFiles(workspace.folder, {{file, lowered->code}});
}

} // namespace gpurepro
