#include "reproducer/steps/report/tracker.h"

#include "backends/drivers/driver.h"

namespace gpurepro {

const TrackerForm &formOf(Tracker tracker) {
  using enum Topic;
  // clang-format off
  static const TrackerForm forms[] = {
      {"TensorFlow", "tensorflow/tensorflow", "",
       {{"Issue type", IssueType}, {"Have you reproduced the bug with TensorFlow Nightly?", Unknown},
        {"Source", Origin}, {"TensorFlow version", Unknown}, {"Custom code", Unknown},
        {"OS platform and distribution", System}, {"GCC/compiler version", HostCompiler},
        {"CUDA/ROCm version", Release}, {"GPU model and memory", Gpu},
        {"Current behavior?", Summary}, {"Cause", Cause}, {"Versions", Timeline},
        {"Standalone code to reproduce the issue", Repro}, {"Relevant log output", Output},
        {"Workarounds", Workarounds}, {"Assumptions", Assumptions}}},
      {"LLVM", "llvm/llvm-project", "",
       {{"Description", Summary}, {"Reduced test case", Repro}, {"Output", Output},
        {"LLVM version", Release}, {"Where LLVM came from", Origin}, {"Versions", Timeline},
        {"Cause", Cause}, {"Workarounds", Workarounds}, {"System", System},
        {"Assumptions", Assumptions}}},
      {"ROCm", "ROCm/ROCm", "[Issue]: ",
       {{"Problem Description", Summary}, {"Operating System", System}, {"CPU", Unknown},
        {"GPU", Gpu}, {"ROCm Version", Release}, {"ROCm Component", Component},
        {"Steps to Reproduce", Repro}, {"Output", Output}, {"Versions", Timeline}, {"Cause", Cause},
        {"Workarounds", Workarounds}, {"Assumptions", Assumptions}}},
      {"NVIDIA (https://developer.nvidia.com/bugs)", nullptr, "",
       {{"Description", Summary}, {"Complete code and exact command", Repro}, {"Output", Output},
        {"CUDA toolkit", Release}, {"Host compiler", HostCompiler}, {"Driver and GPU", Gpu},
        {"Operating system", System}, {"Versions", Timeline}, {"Cause", Cause},
        {"Workarounds", Workarounds}, {"Assumptions", Assumptions}}},
      {"the project that you were building", nullptr, "",
       {{"Description", Summary}, {"Cause", Cause}, {"Versions", Timeline},
        {"Steps to reproduce", Repro}, {"Output", Output}, {"Workarounds", Workarounds},
        {"Toolchain", Release}, {"Host compiler", HostCompiler}, {"System", System},
        {"Assumptions", Assumptions}}},
  };
  // clang-format on
  return forms[static_cast<size_t>(tracker)];
}

Tracker suggestTracker(const Case &subject) {
  if (!subject.explanation)
    return Tracker::Generic;
  const Command &command = subject.job->commands[0];
  bool compilerBug = subject.explanation->nature == Nature::CompilerBug;
  bool underClang = sourceDriverOf(command.role) && usesFamily({command.role}, Family::Llvm);
  bool inCudaTool = usesFamily({command.role}, Family::Cuda) ||
                    usesFamily({command.role}, Family::Gcc) ||
                    familyOfStage(subject.signature.stage) == Family::Cuda;
  if (driverOf(command.role).facts.isGenerator && !(compilerBug && inCudaTool))
    return Tracker::TensorFlow;
  if (!compilerBug)
    return inCudaTool && underClang ? Tracker::Llvm : Tracker::Generic;
  if (inCudaTool)
    return Tracker::Nvidia;
  // What an upstream LLVM shows too is LLVM's, whoever shipped it.
  for (const Sample &entry : subject.bisection->timeline)
    if (ToolchainId id(entry.toolchain);
        isBad(entry.verdict) && (id.family() != Family::Rocm || id.isPair()))
      return Tracker::Llvm;
  return Tracker::Rocm;
}

} // namespace gpurepro
