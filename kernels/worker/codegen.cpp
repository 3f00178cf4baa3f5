#include "kernels/worker/codegen.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/TargetParser.h"
#include "llvm/Transforms/IPO/Internalize.h"

namespace gpurepro::kernels {
namespace {

void startBackEnds() {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  LLVMInitializeAMDGPUAsmParser();
  std::array options = {"gpurepro-worker",      "-bonus-inst-threshold=2",
                        "-nvptx-prec-divf32=2", "-slp-vectorize-hor=false",
                        "-slp-max-reg-size=32", "-simplifycfg-sink-common=false"};
  llvm::cl::ParseCommandLineOptions(options.size(), options.data());
}

llvm::Triple tripleOf(const Architecture &arch) {
  return llvm::Triple(arch.platform == Platform::Rocm ? "amdgcn-amd-amdhsa"
                                                      : "nvptx64-nvidia-cuda");
}

Expected<llvm::TargetMachine *> machineFor(const Architecture &arch, const std::string &features) {
  [[maybe_unused]] static const bool started = (startBackEnds(), true);
  static std::map<std::string, std::unique_ptr<llvm::TargetMachine>> machines;
  std::unique_ptr<llvm::TargetMachine> &machine = machines[arch.processor + features];
  if (machine)
    return machine.get();
  llvm::Triple triple = tripleOf(arch);
  std::string ignored;
  const llvm::Target *target = llvm::TargetRegistry::lookupTarget(triple, ignored);
  std::unique_ptr<llvm::MCSubtargetInfo> generic(target->createMCSubtargetInfo(triple, "", ""));
  if (!generic->isCPUStringValid(arch.processor))
    return unavailable("gpurepro's " + workerRelease() + " does not know " + arch.processor);
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Fast;
  machine.reset(target->createTargetMachine(triple, arch.processor, features, options, std::nullopt,
                                            std::nullopt, llvm::CodeGenOptLevel::Aggressive));
  return machine.get();
}

std::string emitFile(llvm::Module &module, llvm::TargetMachine &machine,
                     llvm::CodeGenFileType type) {
  llvm::SmallString<0> code;
  llvm::raw_svector_ostream stream(code);
  llvm::legacy::PassManager passes;
  machine.addPassesToEmitFile(passes, stream, nullptr, type);
  passes.run(module);
  return code.str().str();
}

/// The newest PTX version up to `wanted` that LLVM knows, as a feature; or no feature, which gives
/// the target's lowest, where that is higher. LLVM tells the lowest only by printing it.
Expected<std::string> ptxFeature(const Architecture &arch, unsigned wanted) {
  if (wanted == 0)
    return "";
  llvm::TargetMachine *plain = TRY(machineFor(arch, ""));
  static std::map<std::string, double> lowestVersions;
  double &lowest = lowestVersions[arch.processor];
  if (lowest == 0) {
    llvm::LLVMContext context;
    llvm::Module empty("", context);
    empty.setTargetTriple(tripleOf(arch));
    std::string ptx = emitFile(empty, *plain, llvm::CodeGenFileType::AssemblyFile);
    StringRef(ptx).split(".version ").second.split('\n').first.getAsDouble(lowest);
  }
  for (; wanted > std::lround(lowest * 10); --wanted)
    for (const auto &feature : plain->getMCSubtargetInfo()->getAllProcessorFeatures())
      if (feature.Key == "ptx" + std::to_string(wanted))
        return "+ptx" + std::to_string(wanted);
  return "";
}

/// The constants that steer ROCm's device libraries. ROCm ships each in a file of its own, but has
/// none for an architecture that is newer than the release.
void defineLibraryControls(llvm::Module &module, const Architecture &arch) {
  llvm::AMDGPU::IsaVersion isa = llvm::AMDGPU::getIsaVersion(arch.processor);
  const std::tuple<const char *, unsigned, unsigned> controls[] = {
      {"__oclc_finite_only_opt", 8, 0},
      {"__oclc_daz_opt", 8, 0},
      {"__oclc_correctly_rounded_sqrt32", 8, 1},
      {"__oclc_unsafe_math_opt", 8, 0},
      {"__oclc_wavefrontsize64", 8, isa.Major < 10},
      {"__oclc_ABI_version", 32, 500},
      {"__oclc_ISA_version", 32, isa.Major * 1000 + isa.Minor * 100 + isa.Stepping}};
  for (auto [name, bits, value] : controls) {
    llvm::Type *type = llvm::Type::getIntNTy(module.getContext(), bits);
    constexpr unsigned constantSpace = 4;
    if (!module.getNamedValue(name))
      module.insertGlobalVariable(
          new llvm::GlobalVariable(type, /*isConstant=*/true, llvm::GlobalValue::LinkOnceODRLinkage,
                                   llvm::ConstantInt::get(type, value), name,
                                   llvm::GlobalValue::NotThreadLocal, constantSpace));
  }
}

bool callsLibrary(const llvm::Module &module) {
  return llvm::any_of(module, [](const llvm::Function &function) {
    return function.isDeclaration() && !function.isIntrinsic();
  });
}

Error linkLibrary(llvm::Module &module, const std::string &path) {
  llvm::SMDiagnostic diagnostic;
  std::unique_ptr<llvm::Module> library =
      llvm::getLazyIRFileModule(path, diagnostic, module.getContext());
  if (!library)
    return unavailable("gpurepro's " + workerRelease() + " cannot read " + path + ": " +
                       diagnostic.getMessage().str());
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  auto internalize = [](llvm::Module &linked, const llvm::StringSet<> &names) {
    llvm::internalizeModule(
        linked, [&](const llvm::GlobalValue &value) { return !names.contains(value.getName()); });
  };
  if (llvm::Linker::linkModules(module, std::move(library), llvm::Linker::LinkOnlyNeeded,
                                internalize))
    return unavailable("cannot link " + path);
  return Error::success();
}

void prepare(llvm::Module &module, const Architecture &arch, bool flushDenormals) {
  module.setTargetTriple(tripleOf(arch));
  if (arch.platform == Platform::Cuda) {
    module.setModuleFlag(llvm::Module::Override, "nvvm-reflect-ftz", flushDenormals);
    return;
  }
  module.setModuleFlag(llvm::Module::Error, "amdhsa_code_object_version", 500);
  if (callsLibrary(module))
    defineLibraryControls(module, arch);
}

void optimize(llvm::Module &module, llvm::TargetMachine &machine) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);
  builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O3).run(module, modules);
}

} // namespace

Expected<std::string> generateCode(llvm::Module &module, const Architecture &arch,
                                   const LowerRequest &request) {
  prepare(module, arch, request.flushDenormals);
  if (request.emit == Emit::PortableIr)
    return printPortably(module);
  std::string features =
      arch.platform == Platform::Cuda ? TRY(ptxFeature(arch, request.ptxVersion)) : arch.features;
  llvm::TargetMachine *machine = TRY(machineFor(arch, features));
  module.setDataLayout(machine->createDataLayout());
  for (const std::string &library : request.libraries)
    if (callsLibrary(module))
      TRY(linkLibrary(module, library));
  if (request.flushDenormals)
    for (llvm::Function &function : module)
      function.addFnAttr("denormal-fp-math-f32", "preserve-sign");
  optimize(module, *machine);
  if (request.emit == Emit::Object)
    return llvm::encodeBase64(emitFile(module, *machine, llvm::CodeGenFileType::ObjectFile));
  if (request.emit == Emit::Assembly)
    return emitFile(module, *machine, llvm::CodeGenFileType::AssemblyFile);
  std::string text;
  llvm::raw_string_ostream(text) << module;
  return text;
}

} // namespace gpurepro::kernels
