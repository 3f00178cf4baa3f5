// gpurepro run
#include "backends/support/progress.h"
#include "kernels/catalog/sources.h"
#include "kernels/launch/launch.h"
#include "kernels/launch/program.h"
#include "reproducer/cli/case_output.h"
#include "reproducer/cli/kernels.h"
#include "reproducer/cli/subcommands.h"
#include "reproducer/kernel_jobs/catalog_jobs.h"
#include "reproducer/kernel_jobs/prepared.h"
#include "reproducer/log/user_text.h"
#include "reproducer/pipeline/pipeline.h"
#include "reproducer/pipeline/run_target.h"
#include "reproducer/steps/reconstruct/observe.h"

namespace gpurepro::cli {
namespace {

struct Arguments {
  Strings targets;
  std::string prepare;
  std::string expect;
  Strings flags;
  unsigned seed = 0;
};

Settings withDevice(Settings settings) {
  settings.device = settings.device.value_or("gpu");
  return settings;
}

struct Runner {
  const Common &common;
  DeviceChoice device;
  RunRequest request;
  Session session{withDevice(common.settings)};

  /// Empty for the CPU.
  Expected<std::optional<Architecture>> deviceArch(Vendor preferred, bool eitherVendor) const {
    if (device.isCpu)
      return std::nullopt;
    DeviceChoice choice = device;
    if (!eitherVendor && !choice.vendor)
      choice.vendor = preferred;
    Gpu gpu = TRY(findGpu(choice, preferred));
    progress::note("running on " + printable(gpu.name + " (" + gpu.arch + ")"));
    return TRY(Architecture::parse(gpu.arch));
  }

  int conclude(const Case &subject) const {
    if (subject.reproduction && !common.json)
      printLine(printable(StringRef(subject.failure.output).rtrim()) + "\n");
    CasePrinter(common).finish(subject);
    return passedEverywhere(subject) ? Done : NotDone;
  }

  /// A failure on a GPU becomes a case. A failure on the CPU has no toolchain to bisect, so it does
  /// not.
  Expected<int> keepAndConclude(const Case &subject) {
    if (!subject.reproduction || needsOf(*subject.job).empty())
      return conclude(subject);
    OpenCase kept = TRY(placeCase(subject, common.settings.outputFolder, session.isolation));
    TRY(saveReconstruction(kept));
    int status = conclude(currentView(session, kept));
    progress::note("to take it further, run: gpurepro " + shellQuote(kept.subject.folder.string()) +
                   " --device " + shellQuote(*session.settings.device));
    return status;
  }

  Expected<int> runOne(const std::string &name) {
    Case target = TRY(openRunTarget(session, name, request));
    Expected<std::optional<Architecture>> arch =
        deviceArch(target.failure.vendor, isKernelTarget(target));
    if (!arch) {
      Problem problem = toProblem(arch.takeError());
      if (problem.kind != ProblemKind::Unavailable)
        return raise(problem);
      problem.nextStep = isKernelTarget(target)
                             ? "try --device cpu, or --prepare DIR for another machine"
                             : "try --prepare DIR for another machine";
      Case unrun = {.folder = target.folder, .origin = target.origin, .job = target.job};
      addObservation(unrun, {.name = *session.settings.device}, {.unavailable = problem.text()});
      return conclude(unrun);
    }
    Case launch = TRY(launchCase(target, *arch, request));
    TRY(observe(session, launch));
    return keepAndConclude(launch);
  }

  Expected<int> runMany(const std::vector<kernels::Kernel> &selected) {
    std::optional<Architecture> arch = TRY(deviceArch(Vendor::Cuda, /*eitherVendor=*/true));
    std::optional<Vendor> vendor = arch ? std::optional(arch->vendor) : std::nullopt;
    auto job = [&](const std::vector<kernels::Kernel> &group) {
      return launchJob(kernels::mlirSource(group), vendor, request.seed);
    };
    Toolchain toolchain =
        arch ? TRY(toolchainForKernels(session, arch->vendor, needsOf(job(selected))))
             : Toolchain();
    std::vector<Outcome> outcomes = TRY(replayKernels(session, selected, job, toolchain));
    return printKernelOutcomes(common, selected, outcomes, arch ? arch->name : "cpu",
                               toolchain.name)
               ? Done
               : NotDone;
  }

  Expected<int> readResults(const Path &folder) {
    ReadBack read = TRY(readBack(session, folder));
    Case subject = {.folder = realPath(folder),
                    .failure = {.vendor = vendorOf(read.arch), .archs = {read.arch}},
                    .job = read.job};
    subject.origin = Origin::Exact;
    addObservation(subject, {.name = read.toolchain.empty() ? read.arch : read.toolchain},
                   read.outcome);
    return conclude(subject);
  }

  Expected<int> prepare(const std::string &name, const Path &folder) {
    if (isFile(folder) || !listFolder(folder).empty())
      return badInput(folder.string() + " is not empty", "name a new folder for --prepare");
    Case target = TRY(openRunTarget(session, name, request));
    Vendor vendor = device.vendor.value_or(target.failure.vendor);
    const Strings &archs = common.settings.archs;
    if (device.isCpu || archs.size() > 1 || (archs.empty() && vendor == Vendor::Rocm))
      return badInput("--prepare needs one GPU's architecture", "name it, as in --arch gfx90a");
    // NVIDIA's driver compiles this PTX for any GPU that CUDA 13 supports.
    Architecture arch = TRY(Architecture::parse(archs.empty() ? "compute_75" : archs.front()));
    Job job = *TRY(launchCase(target, arch, request)).job;
    Toolchain toolchain = isKernelTarget(target)
                              ? TRY(toolchainForKernels(session, arch.vendor, needsOf(job)))
                              : Toolchain();
    Files files = TRY(prepareRun(session, job, arch, toolchain)).files;
    if (Error error = writeFiles(folder, files)) {
      // A half-written folder is removed, or it would look prepared and block a second try.
      llvm::for_each(listFolder(folder), removeTree);
      return error;
    }
    if (common.json)
      printJsonLine(
          json::Object{{"prepared", jsonText(realPath(folder).string())}, {"arch", arch.name}});
    else
      printLine("Copy " + printable(folder.string()) + " to a machine with a GPU for " + arch.name +
                " and run `sh run.sh` in it.\nThen copy it back, and run: gpurepro run " +
                printable(shellQuote(folder.string())));
    return Done;
  }

  Expected<int> run(const std::string &name, const std::string &prepareFolder) {
    bool isGlob =
        name.find_first_of("*?[") != std::string::npos && !isFile(name) && !isFolder(name);
    if (!prepareFolder.empty())
      return isGlob ? badInput("--prepare takes one kernel") : prepare(name, prepareFolder);
    if (isGlob)
      return runMany(TRY(kernels::selectKernels({name})));
    return isPrepared(name) ? readResults(name) : runOne(name);
  }
};

Expected<int> run(const Common &common, const Arguments &arguments) {
  RunRequest request = {.flags = arguments.flags, .seed = arguments.seed};
  if (!arguments.expect.empty())
    request.expectedOutput = TRY(readUserText(arguments.expect));
  Runner runner = {common, TRY(DeviceChoice::parse(common.settings.device.value_or("gpu"))),
                   request};
  int status = Done;
  for (const std::string &target : arguments.targets)
    status = std::max(status, TRY(runner.run(target, arguments.prepare)));
  return status;
}

} // namespace

std::vector<Subcommand> runSubcommands() {
  auto given = std::make_shared<Arguments>();
  return {
      {"run",
       "Run a kernel or a program, and check its results",
       "gpurepro run less_ui64_i1 --device cpu",
       {{"CASE", &given->targets,
         "A case, a kernel's name or a glob, a .mlir, .cu or .hip file, or a prepared folder"},
        {"--prepare DIR", &given->prepare, "Write a folder that runs on a machine with a GPU"},
        {"--seed N", &given->seed, "Of the random inputs [0]"},
        {"--expect FILE", &given->expect, "A file with what the program must print"},
        {"--flag FLAG", &given->flags, "For the program's compiler, as in --flag=-O3; repeatable"}},
       [given](const Common &common) { return run(common, *given); }}};
}

} // namespace gpurepro::cli
