#include "reproducer/kernel_jobs/from_failure.h"

#include "backends/support/interrupt.h"
#include "backends/support/progress.h"
#include "backends/support/regex.h"
#include "kernels/catalog/sources.h"
#include "kernels/drivers/role_arguments.h"
#include "kernels/drivers/worker_stage.h"
#include "reproducer/kernel_jobs/catalog_jobs.h"
#include "reproducer/log/command_line.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

using kernels::Emit;
using kernels::Kernel;

/// Bazel may have cut the command anywhere.
std::optional<std::string> loggedArgument(const Failure &failure, StringRef name) {
  return argumentValue(failure.command.value_or(Strings{}), name);
}

/// Empty when neither the user nor the log names any.
Strings knownArchs(const Failure &failure, const Strings &archs) {
  if (!archs.empty())
    return archs;
  std::optional<std::string> list = loggedArgument(failure, "--arch");
  return list ? splitList(*list, ',') : failure.archs;
}

std::optional<Kernel> namedKernel(const Failure &failure) {
  for (const std::string &name : {failure.target, loggedArgument(failure, "--input").value_or(""),
                                  failure.source, failure.kernel})
    if (std::optional<Kernel> kernel = kernels::findKernel(name))
      return kernel;
  return std::nullopt;
}

std::string pythonBool(bool value) { return value ? "True" : "False"; }

bool flushesDenormals(const Failure &failure) {
  if (std::optional<std::string> value = loggedArgument(failure, "--enable_ftz"))
    return StringRef(*value).equals_insensitive("true");
  std::optional<Kernel> kernel = namedKernel(failure);
  return kernel && kernel->input == kernels::Element::F32;
}

/// The module in the form that TensorFlow dumps, or why the worker cannot read it.
Expected<std::string> asDump(Workers &workers, const std::string &mlir, Vendor vendor) {
  return TRY(kernels::lower(workers, {mlir, defaultArchs(vendor).front(), Emit::DeviceMlir})).code;
}

/// The first dump that can be replayed. Otherwise `whyNot` is set.
Expected<std::optional<std::string>> usableDump(Workers &workers, const Failure &failure,
                                                std::string &whyNot) {
  whyNot = "The log holds no dump of the kernel";
  for (const Dump &dump : failure.dumps) {
    if (dump.kind != DumpKind::Mlir)
      continue;
    whyNot = "The log's dump is cut off";
    if (dump.cutOff)
      continue;
    Expected<std::string> read = asDump(workers, dump.text, failure.vendor);
    if (read)
      return std::optional(dump.text);
    Problem problem = toProblem(read.takeError());
    if (problem.kind == ProblemKind::Interrupted)
      return raise(problem);
    // The parser's complaint quotes the dump, so it stays out of the assumption.
    progress::note("the log's dump is not usable: " + abbreviate(problem.cause, 200));
    whyNot = "The log's dump is not usable";
  }
  return std::optional<std::string>();
}

Error addKernel(GeneratorJob &made, Workers &workers, const Failure &failure) {
  std::string whyNoDump;
  if (std::optional<std::string> dump = TRY(usableDump(workers, failure, whyNoDump))) {
    made.job.files[kernelFile] = *dump;
    return Error::success();
  }
  std::optional<Kernel> named = namedKernel(failure);
  Kernel kernel = named ? *named : *kernels::findKernel("add_v2_f32_f32");
  made.origin = named ? KernelOrigin::Regenerated : KernelOrigin::StandIn;
  made.assumptions.push_back(
      whyNoDump + (named ? ", so gpurepro regenerated " + kernel.name() +
                               " from its catalog; TensorFlow's own IR for it may differ."
                         : ", and it names none that gpurepro's catalog has, so " + kernel.name() +
                               " stands in."));
  made.job.files[kernelFile] = TRY(asDump(workers, kernels::mlirSource({kernel}), failure.vendor));
  return Error::success();
}

/// Where Bazel keeps a generated file, such as `bazel-out/k8-opt/bin/tensorflow/core/...`.
std::string outputFolder(const Failure &failure) {
  static const RE2 label(R"(//([\w/]+):)");
  std::string package = "tensorflow/core/kernels/mlir_generated";
  occurs(failure.target, label, &package);
  if (std::optional<std::string> input = loggedArgument(failure, "--input"))
    return Path(*input).parent_path();
  return "bazel-bin/" + package;
}

/// The log's own stem where it has one, since releases name the files differently.
std::string stemOf(const Failure &failure, const std::optional<Kernel> &kernel) {
  static const RE2 generated(R"((\w+)_kernel_generator)");
  std::string stem = kernel ? kernel->stem() : "";
  occurs(failure.target, generated, &stem);
  return stem;
}

/// The arguments that Bazel passes, in its order.
Strings bazelArguments(const Failure &failure, const Strings &archs) {
  std::optional<Kernel> kernel = namedKernel(failure);
  std::string path = outputFolder(failure) + "/" + stemOf(failure, kernel);
  kernels::Mode mode = kernel ? kernel->mode : kernels::Mode::Ahead;
  Strings args;
  if (kernel && kernel->unroll() > 1 && !failure.command)
    args.push_back("--unroll_factors=" + std::to_string(kernel->unroll()));
  llvm::append_values(args, "--tile_sizes=" + std::to_string(kernel ? kernel->op->tile : 256),
                      "--arch=" + llvm::join(archs, ","), "--input=" + path + ".mlir",
                      "--output=" + path + "_kernel_generator_kernel.o",
                      "--enable_ftz=" + pythonBool(flushesDenormals(failure)));
  // Only the last releases of tf_to_kernel know the next two, and both default to off.
  if (failure.driver.value_or(failure.tool) != Tool::TfToKernel)
    llvm::append_values(args,
                        "--jit_i64_indexed_for_large_tensors=" +
                            pythonBool(mode == kernels::Mode::AheadAndJit),
                        "--jit=" + pythonBool(mode == kernels::Mode::Jit));
  return args;
}

} // namespace

Strings defaultArchs(Vendor vendor) {
  return vendor == Vendor::Rocm ? Strings{"gfx908", "gfx90a"} : Strings{"sm_80", "compute_90"};
}

bool isGeneratorFailure(const Failure &failure) {
  return isGenerator(failure.tool) || isGenerator(failure.driver);
}

Expected<GeneratorJob> generatorJob(Workers &workers, const Failure &failure,
                                    const Strings &archs) {
  GeneratorJob made = {.job = {.source = kernelFile}};
  Strings chosen = knownArchs(failure, archs);
  // The bundling tool runs only for two or more architectures, so a diagnostic that names one has
  // left some out.
  bool bundled =
      failure.signature.stage == Stage::Fatbinary || failure.signature.stage == Stage::Bundler;
  if (chosen.empty() || (bundled && chosen.size() == 1 && archs.empty())) {
    for (const std::string &arch : defaultArchs(failure.vendor))
      if (chosen.size() < 2)
        addOnce(chosen, arch);
    made.assumptions.push_back("The log leaves out the architectures, so " +
                               llvm::join(chosen, " and ") + " stand in; --arch names others.");
  }
  TRY(addKernel(made, workers, failure));
  Strings args = {"--arch=" + llvm::join(chosen, ","),
                  "--enable_ftz=" + pythonBool(flushesDenormals(failure)),
                  std::string("--input=") + kernelFile};
  if (failure.signature.stage == Stage::Ptxas)
    args.emplace_back("--strict-ptxas");
  made.job.commands = {{Role::KernelGenerator, args}};
  return made;
}

Strings restoredGeneratorCommand(const Failure &failure, const Strings &archs) {
  if (failure.command && failure.skippedArguments == 0)
    return *failure.command;
  if (stemOf(failure, namedKernel(failure)).empty())
    return {};
  Strings argv =
      failure.command.value_or(Strings{"bazel-bin/tensorflow/compiler/mlir/tools/kernel_gen/" +
                                       spell(failure.driver.value_or(Tool::HloToKernel))});
  Strings chosen = knownArchs(failure, archs);
  for (const std::string &argument :
       bazelArguments(failure, chosen.empty() ? defaultArchs(failure.vendor) : chosen))
    if (!argumentValue(argv, StringRef(argument).split('=').first))
      argv.push_back(argument);
  return argv;
}

Expected<Files> kernelViews(Workers &workers, const Job &job, StringRef kernelName,
                            const Toolchain &toolchain) {
  static const RE2 moduleName(R"re(gpu\.module(?: @|"\(\) <\{sym_name = ")(\w+))re");
  Files views;
  if (job.commands.empty())
    return views;
  const Command &command = job.commands.front();
  std::string mlir = inputText(command, job).str();
  if (!StringRef(mlir).contains("gpu.module"))
    return views;
  views[kernelFile] = mlir;
  if (std::optional<Kernel> kernel = kernels::findKernel(
          kernelName.empty() ? firstGroup(mlir, moduleName) : kernelName.str())) {
    views["kernel.cu"] = kernels::deviceSource(*kernel, Vendor::Cuda);
    views["kernel.hip"] = kernels::deviceSource(*kernel, Vendor::Rocm);
  }
  std::string archs = argumentValue(command.args, "--arch").value_or("");
  Vendor vendor = vendorOf(archs);
  auto assemble = [&]() -> Expected<kernels::Lowered> {
    return kernels::lower(workers, {.mlir = mlir,
                                    .arch = StringRef(archs).split(',').first.str(),
                                    .libraries = TRY(deviceLibraries(toolchain, vendor, mlir))});
  };
  if (std::optional<kernels::Lowered> assembly = llvm::expectedToStdOptional(assemble()))
    views[vendor == Vendor::Rocm ? "kernel.s" : "kernel.ptx"] = assembly->code;
  TRY(checkInterrupt());
  return views;
}

} // namespace gpurepro
