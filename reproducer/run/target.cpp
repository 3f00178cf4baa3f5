#include "reproducer/run/target.h"

#include "reproducer/case/storage.h"
#include "reproducer/generator/catalog_jobs.h"
#include "reproducer/generator/role_arguments.h"
#include "reproducer/log/user_text.h"
#include "reproducer/reconstruct/exact.h"
#include "reproducer/run/launch.h"
#include "reproducer/run/program.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

using kernels::Platform;

StringRef moduleOf(const Case &target) {
  return inputText(target.job->commands.back(), *target.job);
}

Expected<Case> openModule(const Path &file) {
  // A dump copied from a web page is indented with non-breaking spaces.
  std::string text = TRY(readUserText(file));
  std::string mlir = llvm::join(llvm::split(text, "\u00a0"), " ");
  if (!StringRef(mlir).contains("gpu.module"))
    return badInput(file.string() + " holds no gpu.module");
  Platform platform = StringRef(mlir).contains("rocdl.") ? Platform::Rocm : Platform::Cuda;
  return Case{.failure = {.backend = backendOf(platform), .source = file.filename()},
              .origin = Origin::Exact,
              .job = launchJob(mlir, platform, 0)};
}

Expected<Case> openProgram(Session &session, const Path &file, const Strings &flags) {
  bool hip =
      file.extension() == ".hip" || StringRef(TRY(readFile(file))).contains("hip/hip_runtime.h");
  Command command = {hip ? Role::Hipcc : Role::Nvcc, flags};
  llvm::append_values(command.args, "-c", realPath(file));
  // The user's own command may name any of their files.
  SourceTree everywhere({"/"}, ".", realPath(".").string());
  Draft draft = TRY(draftFromTree(session, everywhere, command, IncludePath::Whole));
  sanitizeJob(draft.job, session.isolation, draft.assumptions);
  return Case{
      .failure = {.backend = hip ? Backend::Rocm : Backend::Cuda, .source = file.filename()},
      .origin = Origin::Exact,
      .job = draft.job,
      .assumptions = draft.assumptions};
}

} // namespace

Case catalogCase(const kernels::Kernel &kernel, const Strings &archs, Family family) {
  return {.failure = {.backend = backendOf(kernels::platformOf(archs.front())),
                      .tool = Tool::HloToKernel,
                      .target = kernel.name() + " for " + shellJoin(archs),
                      .archs = archs,
                      .kernel = kernel.symbol()},
          .origin = Origin::Regenerated,
          .job = catalogJob({kernel}, archs, family)};
}

Expected<Case> openRunTarget(Session &session, const std::string &name, const RunRequest &request) {
  Path path = name;
  if (isCase(path)) {
    Case stored = TRY(loadCase(path, session.isolation));
    if (!stored.job)
      return failed(name + " has no input to run: " + stored.missing);
    return stored;
  }
  std::string extension = StringRef(path.extension().string()).lower();
  if (isFile(path) && extension == ".mlir")
    return openModule(path);
  if (isFile(path) && llvm::is_contained({".cu", ".hip", ".cpp", ".cc"}, extension))
    return openProgram(session, path, request.flags);
  // A file's name may spell a kernel's, and a mistyped path must not run the catalog's instead.
  if (isFile(path) || isFolder(path) || path.has_extension())
    return badInput(name + " is not a case, a prepared folder, or a .mlir, .cu or .hip file",
                    "`gpurepro reconstruct LOG` makes cases from a log");
  return catalogCase(TRY(kernels::selectKernels({name})).front(), {"sm_80"}, Family::Cuda);
}

Backend backendOf(Platform platform) {
  return platform == Platform::Rocm ? Backend::Rocm : Backend::Cuda;
}

Platform platformOf(const Case &target) {
  return target.failure.backend == Backend::Rocm ? Platform::Rocm : Platform::Cuda;
}

bool isKernelTarget(const Case &target) { return moduleOf(target).contains("gpu.module"); }

Expected<Case> launchCase(const Case &target, const std::optional<kernels::Architecture> &arch,
                          const RunRequest &request) {
  Platform platform = arch ? arch->platform : Platform::Cpu;
  Case launch = {.folder = target.folder,
                 .failure = {.backend = backendOf(arch ? platform : platformOf(target)),
                             .source = target.failure.source,
                             .target = "run " + target.failure.target,
                             .kernel = target.failure.kernel},
                 .origin = target.origin};
  if (arch)
    launch.failure.archs = {arch->name};
  if (target.reproduction && platform == platformOf(target))
    launch.failure.toolchains = {target.reproduction->toolchain};
  if (isKernelTarget(target)) {
    if (request.expectedOutput || !request.flags.empty())
      return badInput("--expect and --flag are for a program, and this is a kernel");
    uint64_t seed = request.seed ? request.seed : seedOf(target.job->commands.back());
    launch.job = launchJob(moduleOf(target).str(), platform, seed);
    return launch;
  }
  if (!arch)
    return badInput("only a kernel in MLIR can run on the CPU", "leave out --device cpu");
  launch.job = TRY(programJob(*target.job, *arch, request.expectedOutput));
  launch.assumptions = target.reproduction ? Assumptions() : target.assumptions;
  return launch;
}

} // namespace gpurepro
