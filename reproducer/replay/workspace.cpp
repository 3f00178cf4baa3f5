#include "reproducer/replay/workspace.h"

#include "backends/invocation.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro {

Error Workspace::run(const Command &command) {
  Invocation invocation = TRY(invocationOf(command, toolchain));
  llvm::append_range(invocation.environment, headerListVariables(folder));
  Finished finished = TRY(runProcess({.argv = invocation.argv,
                                      .folder = folder,
                                      .environment = invocation.environment,
                                      .limits = limits,
                                      .sandbox = Sandbox{isolation, toolchain.folders()},
                                      .stop = stop}));
  // The scratch folder's name differs from run to run, and means nothing to the reader.
  DriverOutput output =
      readOutput(command.role, llvm::join(llvm::split(finished.output, folder.string() + "/"), ""));
  outcome.status = finished.status;
  outcome.stage = finished.status.ok() ? std::nullopt : output.lastStage;
  outcome.output += output.text;
  outcome.seconds += finished.seconds;
  outcome.peakBytes = std::max(outcome.peakBytes, finished.peakBytes);
  outcome.ran.push_back(command);
  llvm::append_range(outcome.steps, output.steps);
  return Error::success();
}

} // namespace gpurepro
