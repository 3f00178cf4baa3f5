#include "kernels/drivers/kernel_compiler.h"

#include "kernels/drivers/role_arguments.h"
#include "kernels/drivers/worker_stage.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

using kernels::Emit;

struct Compilation {
  Workspace &workspace;
  const std::string &mlir;
  const Architecture &arch;
  Outcome &outcome = workspace.outcome;
  const Toolchain &toolchain = workspace.toolchain;
  bool rocm = arch.vendor == Vendor::Rocm;
  Strings libraries;

  std::string file(StringRef ending) const {
    std::string name = "kernel." + arch.name + ending.str();
    llvm::replace(name, ':', '_');
    return name;
  }

  /// Does nothing once a stage has failed.
  Error run(Role role, Strings args) {
    return outcome.status.ok() ? workspace.run({role, std::move(args)}) : Error::success();
  }

  Error lowerInWorker(Emit emit, const std::string &output, const char *product) {
    addOnce(outcome.assumptions, "gpurepro's " + kernels::workerRelease() + " made the kernel's " +
                                     product + ", which the toolchain has no program for.");
    return lowerToFile(
        workspace,
        {mlir, arch.name, emit, 0, false, emit == Emit::PortableIr ? Strings{} : libraries},
        output);
  }

  /// The passes need a `module` round the gpu.module, and mlir-translate skips what is nested.
  Error translateInnerModule(const std::string &lowered, const std::string &ir) {
    std::string text = TRY(readFile(workspace.folder / lowered));
    StringRef inner = StringRef(text).split('\n').second.rsplit('}').first;
    TRY(writeFiles(workspace.folder, {{file(".device.mlir"), inner.str()}}));
    return run(Role::MlirTranslate,
               {"--no-implicit-module", "--mlir-to-llvmir", file(".device.mlir"), "-o", ir});
  }

  /// A dump may need retargeting, which only the worker does; an older MLIR may lack an operation.
  Error translate(const std::string &ir) {

    if (toolchain.has(Role::MlirOpt) && toolchain.has(Role::MlirTranslate) &&
        StringRef(mlir).contains("gpu.func")) {
      Outcome before = outcome;
      TRY(writeFiles(workspace.folder, {{file(".mlir"), mlir}}));
      TRY(run(Role::MlirOpt, {"--pass-pipeline=" + kernels::devicePipeline(arch), file(".mlir"),
                              "-o", file(".lowered.mlir")}));
      if (outcome.status.ok())
        return translateInnerModule(file(".lowered.mlir"), ir);
      if (workspace.refusalIn(outcome.output) == Refusal::None)
        return Error::success();
      outcome = before;
    }
    return lowerInWorker(Emit::PortableIr, ir, "LLVM IR");
  }

  Error link(const std::string &ir, const std::string &linked) {
    Strings args = {"--only-needed", "--internalize", "--suppress-warnings", ir};
    llvm::append_range(args, libraries);
    if (rocm) {
      TRY(writeFiles(workspace.folder, {{file(".controls.ll"), kernels::libraryControls(arch)}}));
      args.push_back(file(".controls.ll"));
    }
    llvm::append_values(args, "-o", linked);
    return run(Role::LlvmLink, args);
  }

  Error generateWithToolchain(const std::string &code) {
    std::string ir = file(".ll");
    TRY(translate(ir));
    if (!libraries.empty()) {
      TRY(link(ir, file(".linked.bc")));
      ir = file(".linked.bc");
    }
    Strings target = {"-O3", "-mtriple=" + tripleOf(arch.vendor), "-mcpu=" + arch.processor};
    if (!arch.features.empty())
      target.push_back("-mattr=" + arch.features);
    Strings optimizing = target;
    llvm::append_values(optimizing, ir, "-o", file(".optimized.bc"));
    TRY(run(Role::Opt, optimizing));
    if (workspace.refusalIn(outcome.output) == Refusal::Architecture)
      return unavailable(toolchain.name + " does not know " + arch.processor);
    llvm::append_values(target, rocm ? "-filetype=obj" : "-filetype=asm", file(".optimized.bc"),
                        "-o", code);
    return run(Role::Llc, target);
  }

  Expected<std::string> compile() {
    libraries = TRY(deviceLibraries(toolchain, arch.vendor, mlir));
    std::string code = file(rocm ? ".o" : ".ptx");
    if (toolchain.has(Role::Opt) && toolchain.has(Role::Llc) &&
        (libraries.empty() || toolchain.has(Role::LlvmLink)))
      TRY(generateWithToolchain(code));
    else
      TRY(lowerInWorker(rocm ? Emit::Object : Emit::Assembly, code, rocm ? "object file" : "PTX"));
    if (rocm) {
      TRY(run(Role::Lld, {"-shared", "--no-undefined", code, "-o", file(".hsaco")}));
      return file(".hsaco");
    }
    if (!toolchain.has(Role::Ptxas)) {
      addOnce(outcome.assumptions, "The toolchain has no ptxas, so the PTX was not assembled.");
      return code;
    }
    TRY(run(Role::Ptxas, {"-arch=" + arch.processor, code, "-o", file(".cubin")}));
    return isVirtual(arch.name) ? code : file(".cubin");
  }
};

} // namespace

Roles kernelNeeds(Vendor vendor, StringRef mlir) {
  Roles needs = {vendor == Vendor::Rocm ? Role::Lld : Role::Ptxas};
  if (kernels::callsDeviceLibrary(mlir))
    needs.insert(libraryRole(vendor));
  return needs;
}

static Roles kernelCompilerNeeds(const Command &command, const Job &job) {
  Roles needs;
  for (const std::string &arch : archsOf(command))
    needs.merge(kernelNeeds(vendorOf(arch), inputText(command, job)));
  if (llvm::is_contained(command.args, "--llvm")) {
    needs.erase(Role::Ptxas);
    needs.insert({Role::Opt, Role::Llc});
  }
  return needs;
}

Expected<std::string> compileKernel(Workspace &workspace, const std::string &mlir,
                                    const Architecture &arch) {
  return Compilation{workspace, mlir, arch}.compile();
}

static Error runKernelCompiler(Workspace &workspace, const Command &command) {
  TRY(checkArguments(command, {"--arch=", "--input=", "--llvm"}));
  std::string mlir = TRY(readArgumentFile(workspace, command, "--input"));
  for (Role role : kernelCompilerNeeds(command, {}))
    TRY(workspace.toolchain.part(role));
  if (archsOf(command).empty())
    return unavailable("the case names no architecture");
  for (const std::string &name : archsOf(command)) {
    TRY(compileKernel(workspace, mlir, TRY(caseArchitecture(name))));
    if (!workspace.outcome.status.ok())
      break;
  }
  return Error::success();
}

static const RegisterDriver<BuiltInDriver> kernelCompiler({.role = Role::KernelCompiler,
                                                           .alsoUses = optionalKernelTools},
                                                          kernelCompilerNeeds, runKernelCompiler);

} // namespace gpurepro
