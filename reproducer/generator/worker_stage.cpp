#include "reproducer/generator/worker_stage.h"

#include <csignal>

namespace gpurepro {

using kernels::Platform;

Role libraryRole(Platform platform) {
  return platform == Platform::Rocm ? Role::DeviceLibraries : Role::Libdevice;
}

Expected<Strings> deviceLibraries(const Toolchain &toolchain, Platform platform, StringRef mlir) {
  if (!kernels::callsDeviceLibrary(mlir))
    return Strings{};
  Path library = TRY(toolchain.part(libraryRole(platform)));
  if (platform == Platform::Rocm)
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
