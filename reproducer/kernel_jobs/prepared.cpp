#include "reproducer/kernel_jobs/prepared.h"

#include "backends/drivers/options.h"
#include "kernels/drivers/kernel_compiler.h"
#include "kernels/drivers/role_arguments.h"
#include "kernels/launch/launch.h"
#include "kernels/launch/program.h"
#include "reproducer/diagnostics/wording.h"

#include "llvm/Support/FormatVariadic.h"

namespace gpurepro {
namespace {

constexpr const char *manifestFile = "prepared.json";
constexpr int formatVersion = 1;

struct Manifest {
  int version = formatVersion;
  Job job;
  std::string arch;
  std::string toolchain;
  std::string referenceName;

  static void fields(auto &self, auto field) {
    field("version", self.version);
    field("job", self.job);
    field("arch", self.arch);
    field("toolchain", self.toolchain);
    field("reference", self.referenceName);
  }
};

/// Exits as the launchers' own run.sh does.
constexpr const char *programScript = R"script(#!/bin/sh
# Builds the program with the toolkit under ROOT, and runs it.
# Usage: [SECONDS_ALLOWED=60] sh run.sh [ROOT]
# `gpurepro run FOLDER` reads the results back.
cd "$(dirname "$0")" || exit 125
rm -f output.txt status.txt log.txt
root=${{1:-{0}}
{1}timeout -k 5 "${{SECONDS_ALLOWED:-60}" {2} >output.txt 2>log.txt
status=$?
echo $status >status.txt
cat log.txt
[ $status = 0 ] || {{
  [ $status -ge 124 ] || echo "launch: error: the program failed (exit $status)"
  exit $status
}

{3})script";

std::string scriptFor(const Job &job, Vendor vendor) {
  std::string building;
  for (const Command &command : llvm::ArrayRef(job.commands).drop_back())
    building +=
        "\"$root/bin/" + spell(command.role) + "\" " + shellJoin(command.args) + " || exit 125\n";
  const Strings &args = job.commands.back().args;
  std::optional<std::string> expected = argumentValue(args, "--expect");
  return llvm::formatv(programScript,
                       vendor == Vendor::Rocm ? "${ROCM_PATH:-/opt/rocm}"
                                              : "${CUDA_HOME:-/usr/local/cuda}",
                       building, shellQuote("./" + *argumentValue(args, "--program")),
                       expected ? "diff -Z " + shellQuote("./" + *expected) +
                                      " output.txt || ! echo 'launch: error: wrong output'\n"
                                : "");
}

/// The commands that need no device library, and so name no path on this machine.
Error addLastCommands(Prepared &prepared, const Workspace &workspace) {
  for (const Command &command : workspace.outcome.ran)
    if (command.role == Role::LlvmLink || command.role == Role::MlirOpt ||
        command.role == Role::MlirTranslate)
      prepared.compiling.clear();
    else
      prepared.compiling.push_back(command);
  if (prepared.compiling.empty())
    return Error::success();
  std::string input = findOption(prepared.compiling.front(), FlagKind::Input)->value;
  prepared.files[input] = TRY(readFile(workspace.folder / input));
  return Error::success();
}

Expected<Prepared> prepareKernel(Session &session, Manifest &manifest, const Architecture &arch,
                                 const Toolchain &toolchain) {
  const Command &launch = manifest.job.commands.back();
  std::string mlir = inputText(launch, manifest.job).str();
  ScratchFolder scratch = TRY(ScratchFolder::create());
  Workspace workspace = {toolchain,         session.workers, scratch.path(),
                         session.isolation, session.limits,  refusalIn};
  std::string module = TRY(compileKernel(workspace, mlir, arch));
  if (!workspace.outcome.status.ok())
    return failed("the kernel does not compile on " + toolchain.name + ": " +
                  diagnose(workspace.outcome).root.message);
  CheckedTrial checked = TRY(trialForGpu(workspace, mlir, arch, seedOf(launch)));
  manifest.referenceName = checked.referenceName;
  Prepared prepared = {checked.files()};
  prepared.files[module] = TRY(readFile(scratch.path() / module));
  prepared.files.merge(TRY(launcherSources()));
  TRY(addLastCommands(prepared, workspace));
  return prepared;
}

/// Converts the exit status that a shell got from `timeout`.
ExitStatus statusFrom(int shellCode) {
  if (shellCode == ExitStatus{Ending::TimedOut}.shellCode())
    return {Ending::TimedOut};
  return shellCode > 128 && shellCode < 160 ? ExitStatus{Ending::Signalled, shellCode - 128}
                                            : ExitStatus{Ending::Exited, shellCode};
}

/// The folder has been on another machine, so a link in it is not followed out of it.
Expected<std::string> readInside(const Path &folder, const std::string &name) {
  if (!isInside(realPath(folder / name), realPath(folder)))
    return badInput(printable(name) + " leads out of " + folder.string());
  return readFile(folder / name);
}

Error judgeKernel(Session &session, const Path &folder, const Manifest &manifest,
                  const Finished &launched, ReadBack &read) {
  const Command &launch = read.job.commands.back();
  std::string name = argumentValue(launch.args, "--input").value_or("");
  const std::string &mlir = read.job.files[name] = TRY(readInside(folder, name));
  CheckedTrial checked = {TRY(planTrial(session.workers, mlir, manifest.arch, seedOf(launch))),
                          TRY(readInside(folder, "expected.bin")), manifest.referenceName};
  if (checked.expected.size() != checked.trial.plan.outputBytes ||
      checked.trial.plan.print() != TRY(readInside(folder, "plan.txt")) ||
      checked.trial.inputs != TRY(readInside(folder, "inputs.bin")))
    return badInput("the plan in " + folder.string() + " is not the one that its kernel gives",
                    "prepare the folder again");
  return recordLaunch(read.outcome, checked, launched,
                      llvm::expectedToStdOptional(readInside(folder, "outputs.bin")));
}

} // namespace

Expected<Prepared> prepareRun(Session &session, const Job &job, const Architecture &arch,
                              const Toolchain &toolchain) {
  Manifest manifest = {.job = job, .arch = arch.name, .toolchain = toolchain.name};
  Prepared prepared;
  Files &files = prepared.files;
  if (argumentValue(job.commands.back().args, "--program")) {
    manifest.toolchain.clear();
    files["run.sh"] = scriptFor(job, arch.vendor);
  } else {
    prepared = TRY(prepareKernel(session, manifest, arch, toolchain));
  }
  files[manifestFile] = printJson(toJson(manifest), 2) + "\n";
  files.insert(job.files.begin(), job.files.end());
  return prepared;
}

bool isPrepared(const Path &folder) { return isFile(folder / manifestFile); }

Expected<ReadBack> readBack(Session &session, const Path &folder) {
  std::optional<Manifest> manifest =
      llvm::expectedToStdOptional(parseJson<Manifest>(TRY(readInside(folder, manifestFile))));
  if (!manifest || manifest->version != formatVersion || manifest->job.commands.empty())
    return badInput((folder / manifestFile).string() + " is damaged, or from another version",
                    "prepare the folder again");
  int code = 0;
  if (!isFile(folder / "status.txt") ||
      StringRef(TRY(readInside(folder, "status.txt"))).trim().getAsInteger(10, code))
    return failed(folder.string() + " holds no results",
                  "run `sh run.sh` in it on the GPU machine, and copy the folder back");
  Finished ran = {.status = statusFrom(code), .errors = TRY(readInside(folder, "log.txt"))};
  ReadBack read = {manifest->job, manifest->arch, manifest->toolchain};
  const Strings &args = read.job.commands.back().args;
  if (argumentValue(args, "--program")) {
    std::optional<std::string> expected = argumentValue(args, "--expect");
    if (expected)
      expected = TRY(readInside(folder, *expected));
    ran.output = TRY(readInside(folder, "output.txt"));
    recordProgram(read.outcome, ran, expected);
  } else if (Error error = judgeKernel(session, folder, *manifest, ran, read)) {
    read.outcome.unavailable = TRY(takeUnavailable(std::move(error)));
  }
  return read;
}

} // namespace gpurepro
