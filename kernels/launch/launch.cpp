#include "kernels/launch/launch.h"

#include "backends/support/clock.h"
#include "kernels/catalog/sources.h"
#include "kernels/drivers/kernel_compiler.h"
#include "kernels/drivers/role_arguments.h"
#include "kernels/drivers/worker_stage.h"
#include "kernels/launch/program.h"

#include "llvm/Support/Base64.h"

namespace gpurepro {
namespace {

constexpr const char *catalogName = "the catalog's formula";

/// Nothing for the CPU.
std::optional<Vendor> gpuOf(const Command &command) {
  return parseEnum<Vendor>(argumentValue(command.args, "--platform").value_or(""));
}

/// A kernel needs milliseconds, so unless the user set a limit, a hang is called sooner than a
/// compiler's.
Limits launchLimits(const Workspace &workspace) {
  constexpr double usualSeconds = 30;
  Limits limits = workspace.limits;
  limits.seconds = limits.seconds == Limits().seconds ? usualSeconds : limits.seconds;
  return limits;
}

/// In a worker of its own, which a kernel may crash, hang or corrupt.
Expected<std::string> outputsOnCpu(const Workspace &workspace, const std::string &mlir,
                                   const std::string &arch, const Trial &trial) {
  Workers own(workspace.isolation, launchLimits(workspace));
  std::vector<char> outputs;
  TRY(llvm::decodeBase64(TRY(own.call(kernels::mlirWorker(),
                                      kernels::RunOnCpuRequest{mlir, arch, trial.plan.print(),
                                                               llvm::encodeBase64(trial.inputs)})),
                         outputs));
  if (outputs.size() != trial.plan.outputBytes)
    return unavailable("the kernel damaged the program that ran it");
  return std::string(outputs.begin(), outputs.end());
}

bool isCatalogText(const std::string &mlir, const Trial &trial) {
  std::vector<kernels::Kernel> members;
  for (const TrialLaunch &launch : trial.launches)
    if (launch.kernel && (members.empty() || members.back().name() != launch.kernel->name()))
      members.push_back(*launch.kernel);
  return mlir == kernels::mlirSource(members);
}

Error runOnCpu(Workspace &workspace, const std::string &mlir, uint64_t seed) {
  // A module over arith is lowered as for NVIDIA; one in ROCDL is retargeted.
  std::string arch = "sm_80";
  Trial trial = TRY(planTrial(workspace.workers, mlir, arch, seed));
  std::string expected = TRY(catalogOutputs(trial));
  Stopwatch running;
  Expected<std::string> outputs = outputsOnCpu(workspace, mlir, arch, trial);
  workspace.outcome.seconds += running.seconds();
  if (!outputs)
    return recordWorkerCrash(workspace, outputs.takeError(), Stage::Launch);
  if (std::string wrong = judgeOutputs(trial, expected, *outputs, catalogName); !wrong.empty())
    recordFailure(workspace.outcome, wrong);
  return Error::success();
}

Expected<Finished> runOnGpu(Workspace &workspace, Strings argv, Strings environment = {}) {
  Sandbox sandbox = {workspace.isolation, workspace.toolchain.folders()};
  sandbox.readable.push_back(helperProgram("gpurepro-worker").parent_path());
  Finished finished = TRY(runProcess(withGpuAccess({.argv = std::move(argv),
                                                    .folder = workspace.folder,
                                                    .environment = std::move(environment),
                                                    .limits = launchLimits(workspace),
                                                    .sandbox = sandbox,
                                                    .streams = Streams::Separate,
                                                    .stop = workspace.stop})));
  workspace.outcome.seconds += finished.seconds;
  return finished;
}

Error runKernel(Workspace &workspace, const Gpu &gpu, const std::string &mlir, uint64_t seed) {
  Architecture arch = TRY(caseArchitecture(gpu.arch));
  std::string module = TRY(compileKernel(workspace, mlir, arch));
  if (!workspace.outcome.status.ok())
    return Error::success();
  CheckedTrial checked = TRY(trialForGpu(workspace, mlir, arch, seed));
  TRY(writeFiles(workspace.folder, checked.files()));
  // A case's own files may have any name.
  removeTree(workspace.folder / "outputs.bin");
  Finished launched = TRY(
      runOnGpu(workspace, {TRY(launcherProgram(gpu.vendor)), std::to_string(gpu.ordinal), module}));
  return recordLaunch(workspace.outcome, checked, launched,
                      readFileIfAny(workspace.folder / "outputs.bin"));
}

/// The environment that makes `gpu` a program's first, among those that the user has left visible.
std::string onlyThisGpu(const Gpu &gpu) {
  std::string name = gpu.vendor == Vendor::Rocm ? "HIP_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES";
  Strings visible = splitList(environmentValue(name.c_str()), ',');
  return name + "=" +
         (gpu.ordinal < visible.size() ? visible[gpu.ordinal] : std::to_string(gpu.ordinal));
}

Error runProgram(Workspace &workspace, const Gpu &gpu, const Command &command) {
  Path program = TRY(argumentPath(workspace, command, "--program"));
  std::optional<std::string> expected;
  if (argumentValue(command.args, "--expect"))
    expected = TRY(readArgumentFile(workspace, command, "--expect"));
  Finished ran = TRY(runOnGpu(workspace, {program}, {onlyThisGpu(gpu)}));
  recordProgram(workspace.outcome, ran, expected);
  return Error::success();
}

} // namespace

Files CheckedTrial::files() const {
  return {
      {"plan.txt", trial.plan.print()}, {"inputs.bin", trial.inputs}, {"expected.bin", expected}};
}

Expected<CheckedTrial> trialForGpu(Workspace &workspace, const std::string &mlir,
                                   const Architecture &arch, uint64_t seed) {
  Trial trial = TRY(planTrial(workspace.workers, mlir, arch.name, seed));
  if (isCatalogText(mlir, trial))
    return CheckedTrial{trial, TRY(catalogOutputs(trial)), catalogName};
  // A kernel that is at fault itself says nothing about a compiler. This also keeps a reduction
  // from sliding into one.
  std::string noReference = "the kernel has no reference, since on the CPU ";
  Expected<std::string> outputs = outputsOnCpu(workspace, mlir, arch.name, trial);
  if (!outputs) {
    Problem problem = toProblem(outputs.takeError());
    return problem.kind == ProblemKind::Failed ? unavailable(noReference + problem.cause)
                                               : raise(problem);
  }
  if (firstMismatch(trial.plan, *outputs, *outputs))
    return unavailable(noReference + "it writes outside its result");
  return CheckedTrial{trial, *outputs, "the same IR on the CPU"};
}

Error recordLaunch(Outcome &outcome, const CheckedTrial &checked, const Finished &launched,
                   const std::optional<std::string> &outputs) {
  ExitStatus status = launched.status;
  std::string printed = launched.output + launched.errors;
  if (status.ending == Ending::Exited && status.code > 1)
    return unavailable("the launcher could not start: " + StringRef(printed).trim().str());
  if (outputs && outputs->size() == checked.expected.size()) {
    std::string wrong =
        judgeOutputs(checked.trial, checked.expected, *outputs, checked.referenceName);
    if (!wrong.empty()) {
      recordFailure(outcome, wrong);
      return Error::success();
    }
  } else if (status.ok()) {
    return unavailable("the launcher's outputs.bin is missing or cut short");
  }
  if (!status.ok())
    recordFailure(outcome, printed, status);
  return Error::success();
}

Job launchJob(const std::string &mlir, std::optional<Vendor> gpu, uint64_t seed) {
  Strings args = {"--platform=" + (gpu ? spell(*gpu) : "cpu"),
                  std::string("--input=") + kernelFile};
  if (seed != 0)
    args.push_back("--seed=" + std::to_string(seed));
  return {{{Role::Launcher, args}}, kernelFile, {{kernelFile, mlir}}};
}

uint64_t seedOf(const Command &launch) {
  uint64_t seed = 0;
  StringRef(argumentValue(launch.args, "--seed").value_or("")).getAsInteger(10, seed);
  return seed;
}

static Roles launcherNeeds(const Command &command, const Job &job) {
  if (!gpuOf(command) || argumentValue(command.args, "--program"))
    return {};
  return kernelNeeds(*gpuOf(command), inputText(command, job));
}

static Error runLauncher(Workspace &workspace, const Command &command) {
  TRY(checkArguments(command, {"--platform=", "--input=", "--seed=", "--program=", "--expect="}));
  std::optional<Vendor> vendor = gpuOf(command);
  std::string place = vendor ? spell(*vendor) : "cpu";
  if (!workspace.device)
    return unavailable("this case runs its code, which gpurepro does only when asked",
                       "if you trust it, add --device " + place);
  DeviceChoice choice = TRY(DeviceChoice::parse(*workspace.device));
  if (choice.isCpu != !vendor || (choice.vendor && choice.vendor != vendor))
    return unavailable("this case runs on " + place + ", not on " + *workspace.device);
  uint64_t seed = seedOf(command);
  if (!vendor)
    return runOnCpu(workspace, TRY(readArgumentFile(workspace, command, "--input")), seed);
  Gpu gpu = TRY(findGpu(*vendor, choice.ordinal));
  if (argumentValue(command.args, "--program"))
    return runProgram(workspace, gpu, command);
  return runKernel(workspace, gpu, TRY(readArgumentFile(workspace, command, "--input")), seed);
}

static const RegisterDriver<BuiltInDriver>
    launcherDriver({.role = Role::Launcher, .runsCode = true}, launcherNeeds, runLauncher);

} // namespace gpurepro
