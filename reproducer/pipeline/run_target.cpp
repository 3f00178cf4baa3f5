#include "reproducer/pipeline/run_target.h"

#include "kernels/drivers/role_arguments.h"
#include "kernels/launch/launch.h"
#include "kernels/launch/program.h"
#include "reproducer/case/storage.h"
#include "reproducer/kernel_jobs/catalog_jobs.h"
#include "reproducer/log/user_text.h"
#include "reproducer/steps/reconstruct/exact.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

StringRef moduleOf(const Case &target) {
  return inputText(target.job->commands.back(), *target.job);
}

Expected<Case> openModule(const Path &file) {
  // A dump copied from a web page is indented with non-breaking spaces.
  std::string text = TRY(readUserText(file));
  std::string mlir = llvm::join(llvm::split(text, "\u00a0"), " ");
  if (!StringRef(mlir).contains("gpu.module"))
    return badInput(file.string() + " holds no gpu.module");
  Vendor vendor = StringRef(mlir).contains("rocdl.") ? Vendor::Rocm : Vendor::Cuda;
  return Case{.failure = {.vendor = vendor, .source = file.filename()},
              .origin = Origin::Exact,
              .job = launchJob(mlir, vendor, 0)};
}

Expected<Case> openProgram(Session &session, const Path &file, const Strings &flags) {
  bool hip = languageOfFile(file.string()) == Language::Hip ||
             StringRef(TRY(readFile(file))).contains("hip/hip_runtime.h");
  Command command = {driverFor(hip ? Language::Hip : Language::Cuda).facts.role, flags};
  llvm::append_values(command.args, "-c", realPath(file));
  // The user's own command may name any of their files.
  SourceTree everywhere({"/"}, ".", realPath(".").string());
  Draft draft =
      TRY(draftFromTree(session, everywhere, {{command, realPath(".")}}, IncludePath::Whole, ""));
  sanitizeJob(draft.job, session.isolation, draft.assumptions);
  return Case{.failure = {.vendor = hip ? Vendor::Rocm : Vendor::Cuda, .source = file.filename()},
              .origin = Origin::Exact,
              .job = draft.job,
              .assumptions = draft.assumptions};
}

} // namespace

Case catalogCase(const kernels::Kernel &kernel, const Strings &archs, Family family) {
  return {.failure = {.vendor = vendorOf(archs.front()),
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
  std::optional<Language> language = languageOfFile(StringRef(name).lower());
  if (isFile(path) && language == Language::Mlir)
    return openModule(path);
  if (isFile(path) && llvm::is_contained({Language::Cuda, Language::Hip, Language::Cxx}, language))
    return openProgram(session, path, request.flags);
  // A file's name may spell a kernel's, and a mistyped path must not run the catalog's instead.
  if (isFile(path) || isFolder(path) || path.has_extension())
    return badInput(name + " is not a case, a prepared folder, or a .mlir, .cu or .hip file",
                    "`gpurepro reconstruct LOG` makes cases from a log");
  return catalogCase(TRY(kernels::selectKernels({name})).front(), {"sm_80"}, Family::Cuda);
}

bool isKernelTarget(const Case &target) { return moduleOf(target).contains("gpu.module"); }

Expected<Case> launchCase(const Case &target, const std::optional<Architecture> &arch,
                          const RunRequest &request) {
  std::optional<Vendor> vendor = arch ? std::optional(arch->vendor) : std::nullopt;
  Case launch = {.folder = target.folder,
                 .failure = {.vendor = vendor.value_or(target.failure.vendor),
                             .source = target.failure.source,
                             .target = "run " + target.failure.target,
                             .kernel = target.failure.kernel},
                 .origin = target.origin};
  if (arch)
    launch.failure.archs = {arch->name};
  if (target.reproduction && vendor == target.failure.vendor)
    launch.failure.toolchains = {target.reproduction->toolchain};
  if (isKernelTarget(target)) {
    if (request.expectedOutput || !request.flags.empty())
      return badInput("--expect and --flag are for a program, and this is a kernel");
    uint64_t seed = request.seed ? request.seed : seedOf(target.job->commands.back());
    launch.job = launchJob(moduleOf(target).str(), vendor, seed);
    return launch;
  }
  if (!arch)
    return badInput("only a kernel in MLIR can run on the CPU", "leave out --device cpu");
  launch.job = TRY(programJob(*target.job, *arch, request.expectedOutput));
  launch.assumptions = target.reproduction ? Assumptions() : target.assumptions;
  return launch;
}

} // namespace gpurepro
