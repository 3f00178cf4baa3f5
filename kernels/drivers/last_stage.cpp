#include "kernels/drivers/last_stage.h"

#include "kernels/drivers/kernel_compiler.h"
#include "kernels/drivers/role_arguments.h"
#include "kernels/drivers/worker_stage.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

/// gpurepro's copy of a check is no compiler, so its message never counts as a reproduction.
Error refusedByTensorFlow(const std::string &message, const std::string &why, std::string fix) {
  return unavailable("TensorFlow's own pass stops with \"" + message + "\" before it runs any " +
                         "compiler: " + why,
                     std::move(fix));
}

Expected<Architecture> parseAsTensorFlow(StringRef name, Vendor vendor) {
  std::string shown = "'" + abbreviate(printable(name), 40) + "'";
  StringRef number = name;
  if (vendor == Vendor::Rocm && vendorOf(name) != vendor)
    return refusedByTensorFlow("Could not parse ROCm architecture prefix (expected gfx)",
                               "it was given " + shown, "list only gfx architectures");
  if (vendor == Vendor::Cuda && !number.consume_front("sm_") && !number.consume_front("compute_"))
    return refusedByTensorFlow(
        "Could not parse cuda architecture prefix (expected sm_ or compute_)",
        "it was given " + shown, "write it as sm_80 or compute_80");
  if (vendor == Vendor::Cuda && (number.empty() || !llvm::all_of(number, llvm::isDigit)))
    return refusedByTensorFlow(
        "Could not parse cuda architecture number", "it takes only digits, and was given " + shown,
        "drop the suffix in HERMETIC_CUDA_COMPUTE_CAPABILITIES; the generator adds 'a' itself");
  return caseArchitecture(name);
}

std::string withSuffix(unsigned capability) {
  bool specific = llvm::is_contained({90U, 100U, 101U, 103U, 120U, 121U}, capability);
  return "sm_" + std::to_string(capability) + (specific ? "a" : "");
}

/// What TensorFlow tells LLVM: the highest capability that it knows, up to the one asked for.
std::string llvmTarget(unsigned capability) {
  for (unsigned known : {121, 120, 103, 101, 100, 90, 89, 87, 86, 80, 75,
                         72,  70,  62,  61,  60,  53, 52, 50, 37, 35, 32})
    if (known <= capability)
      return withSuffix(known);
  return "sm_30";
}

/// TensorFlow's choice of PTX version for a CUDA release, times ten.
unsigned ptxVersionFor(llvm::VersionTuple cuda) {
  unsigned minor = cuda.getMinor().value_or(0);
  if (cuda.getMajor() < 11)
    return 65;
  if (cuda.getMajor() > 12)
    return 88;
  return (cuda.getMajor() - 4) * 10 + (cuda >= llvm::VersionTuple(12, 6) ? minor - 1 : minor);
}

/// One architecture's code, and how the bundling tool is told what it is.
struct Image {
  std::string profile;
  std::string file;
};

struct LastStage {
  Workspace &workspace;
  Outcome &outcome = workspace.outcome;
  kernels::LowerRequest request;
  bool portable = false;
  bool strictPtxas = false;
  std::vector<Image> images;

  /// Reports a tool's failure in TensorFlow's words, which give the raw wait status.
  Error runTool(const Command &command, StringRef name) {
    size_t start = outcome.output.size();
    TRY(workspace.run(command));
    ExitStatus status = outcome.status;
    if (status.ok() || (status.ending != Ending::Exited && status.ending != Ending::Signalled))
      return Error::success();
    int raw = status.ending == Ending::Exited ? status.code << 8 : status.code;
    outcome.output.insert(start, "<unknown>:0: error: " + name.str() +
                                     " exited with non-zero error code " + std::to_string(raw) +
                                     ", output: ");
    outcome.output += "\n";
    return Error::success();
  }

  /// Returns whether there is a cubin.
  Expected<bool> assemble(const std::string &ptx, const std::string &cubin, unsigned capability) {
    Outcome before = outcome;
    TRY(runTool(
        {Role::Ptxas, {ptx, "-o", cubin, "-arch=" + withSuffix(capability), "--warn-on-spills"}},
        "ptxas"));
    Ending ending = outcome.status.ending;
    if (outcome.status.ok() || strictPtxas ||
        (ending != Ending::Exited && ending != Ending::Signalled))
      return outcome.status.ok();
    before.seconds = outcome.seconds;
    outcome = before;
    outcome.output += "Failed to compile generated PTX with ptxas. Falling back to compilation by "
                      "driver.\n";
    addOnce(outcome.assumptions, "ptxas failed for sm_" + std::to_string(capability) +
                                     "; as TensorFlow does, the stage went on with the PTX.");
    return false;
  }

  Error compileForCuda(const Architecture &arch) {
    unsigned capability = std::stoi(arch.processor.substr(3));
    std::string ptx = "kernel." + arch.name + ".ptx";
    std::string cubin = "kernel." + arch.name + ".cubin";
    request.arch = llvmTarget(capability);
    TRY(lowerToFile(workspace, request, ptx));
    if (!outcome.status.ok())
      return Error::success();
    if (!isVirtual(arch.name) && TRY(assemble(ptx, cubin, capability))) {
      images.push_back({arch.name, cubin});
      return Error::success();
    }
    images.push_back({"compute_" + std::to_string(capability), ptx});
    if (portable)
      return Error::success();
    return writeFiles(workspace.folder, {{ptx, TRY(readFile(workspace.folder / ptx)) + '\0'}});
  }

  Error checkRocmLibraries(const Architecture &arch) const {
    if (request.libraries.empty())
      return Error::success();
    Path folder = Path(request.libraries.front()).parent_path();
    for (const std::string &name : Strings{"opencl", "ocml", "ockl", "oclc_abi_version_500",
                                           "oclc_isa_version_" + arch.processor.substr(3)})
      if (!isFile(folder / (name + ".bc")))
        return refusedByTensorFlow("bitcode module not found",
                                   workspace.toolchain.name + " has no " + name + ".bc",
                                   "use a ROCm release that supports " + arch.processor);
    return Error::success();
  }

  Error compileForRocm(const Architecture &arch) {
    TRY(checkRocmLibraries(arch));
    std::string stem = "kernel." + arch.name;
    llvm::replace(stem, ':', '_');
    request.arch = arch.name;
    TRY(lowerToFile(workspace, request, stem + ".o"));
    if (!outcome.status.ok())
      return Error::success();
    TRY(workspace.run(
        {Role::Lld,
         {"-flavor", "gnu", "-shared", "--no-undefined", stem + ".o", "-o", stem + ".hsaco"}}));
    if (!outcome.status.ok())
      outcome.output += "<unknown>:0: error: Failure when generating HSACO\n";
    images.push_back({"hip-amdgcn-amd-amdhsa-" + arch.name, stem + ".hsaco"});
    return Error::success();
  }

  Error bundleForCuda() {
    Strings args = {"--64", "--link", "--compress-all", "--create=kernel.fatbin"};
    for (const Image &image : images)
      args.push_back("--image=profile=" + image.profile + ",file=" + image.file);
    return runTool({Role::Fatbinary, args}, "fatbinary");
  }

  Error bundleForRocm() {
    // TensorFlow names /dev/null as the host's part.
    TRY(writeFiles(workspace.folder, {{"host.o", ""}}));
    std::string inputs = "--inputs=host.o";
    std::string targets = "--targets=host-x86_64-unknown-linux";
    for (const Image &image : images) {
      inputs += "," + image.file;
      targets += "," + image.profile;
    }
    return runTool({Role::Bundler, {inputs, targets, "--type=o", "--outputs=kernel.bundle"}},
                   "clang_offload_bundler");
  }
};

Expected<std::vector<Architecture>> parseArchitectures(const Strings &names) {
  constexpr size_t most = 64;
  if (names.empty())
    return refusedByTensorFlow("Expected at least one GPU architecture.", "its list is empty",
                               "name one in the build's configuration");
  if (names.size() > most)
    return unavailable("more than " + counted(most, "architecture") + " are listed");
  std::vector<Architecture> archs;
  for (const std::string &name : names)
    archs.push_back(TRY(parseAsTensorFlow(name, vendorOf(names.front()))));
  return archs;
}

} // namespace

Roles lastStageNeeds(const Command &command, const Job &job) {
  Strings archs = archsOf(command);
  Vendor vendor = vendorOf(archs.empty() ? "" : archs.front());
  Roles needs = kernelNeeds(vendor, inputText(command, job));
  if (archs.size() > 1)
    needs.insert(vendor == Vendor::Rocm ? Role::Bundler : Role::Fatbinary);
  return needs;
}

Error runLastStage(Workspace &workspace, const Command &command) {
  TRY(checkArguments(command,
                     {"--arch=", "--input=", "--enable_ftz=", "--portable", "--strict-ptxas"}));
  std::vector<Architecture> archs = TRY(parseArchitectures(archsOf(command)));
  bool cuda = archs.front().vendor == Vendor::Cuda;
  LastStage stage = {.workspace = workspace,
                     .portable = llvm::is_contained(command.args, "--portable"),
                     .strictPtxas = llvm::is_contained(command.args, "--strict-ptxas")};
  kernels::LowerRequest &request = stage.request;
  request.mlir = TRY(readArgumentFile(workspace, command, "--input"));
  request.emit = cuda ? kernels::Emit::Assembly : kernels::Emit::Object;
  request.flushDenormals = StringRef(argumentValue(command.args, "--enable_ftz").value_or(""))
                               .equals_insensitive("true");
  request.libraries = TRY(deviceLibraries(workspace.toolchain, archs.front().vendor, request.mlir));
  if (auto release = workspace.toolchain.version(Family::Cuda); cuda && release && !stage.portable)
    request.ptxVersion = ptxVersionFor(*release);
  addOnce(workspace.outcome.assumptions,
          "gpurepro's " + kernels::workerRelease() + " compiled the kernel to " +
              (cuda ? "PTX" : "an object file") + ", in place of the LLVM inside TensorFlow.");
  for (const Architecture &arch : archs) {
    TRY(cuda ? stage.compileForCuda(arch) : stage.compileForRocm(arch));
    if (!workspace.outcome.status.ok())
      return Error::success();
  }
  if (stage.images.size() == 1)
    return Error::success();
  return cuda ? stage.bundleForCuda() : stage.bundleForRocm();
}

} // namespace gpurepro
