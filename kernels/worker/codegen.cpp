#include "kernels/worker/codegen.h"

#include "llvm/AsmParser/Parser.h"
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

Expected<llvm::TargetMachine *> machineFor(const Architecture &arch, const std::string &features) {
  [[maybe_unused]] static const bool started = (startBackEnds(), true);
  static std::map<std::string, std::unique_ptr<llvm::TargetMachine>> machines;
  std::unique_ptr<llvm::TargetMachine> &machine = machines[arch.processor + features];
  if (machine)
    return machine.get();
  llvm::Triple triple(tripleOf(arch.vendor));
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

/// The feature for the newest PTX version up to `wanted` that LLVM knows, or "" to get the target's
/// minimum if that is higher. LLVM reveals the minimum only in the PTX that it prints.
Expected<std::string> ptxFeature(const Architecture &arch, unsigned wanted) {
  if (wanted == 0)
    return "";
  llvm::TargetMachine *plain = TRY(machineFor(arch, ""));
  static std::map<std::string, double> lowestVersions;
  double &lowest = lowestVersions[arch.processor];
  if (lowest == 0) {
    llvm::LLVMContext context;
    llvm::Module empty("", context);
    empty.setTargetTriple(llvm::Triple(tripleOf(arch.vendor)));
    std::string ptx = emitFile(empty, *plain, llvm::CodeGenFileType::AssemblyFile);
    StringRef(ptx).split(".version ").second.split('\n').first.getAsDouble(lowest);
  }
  for (; wanted > std::lround(lowest * 10); --wanted)
    for (const auto &feature : plain->getMCSubtargetInfo()->getAllProcessorFeatures())
      if (feature.Key == "ptx" + std::to_string(wanted))
        return "+ptx" + std::to_string(wanted);
  return "";
}

bool callsLibrary(const llvm::Module &module) {
  return llvm::any_of(module, [](const llvm::Function &function) {
    return function.isDeclaration() && !function.isIntrinsic();
  });
}

Error link(llvm::Module &module, std::unique_ptr<llvm::Module> library) {
  std::string name = library->getModuleIdentifier();
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  auto internalize = [](llvm::Module &linked, const llvm::StringSet<> &names) {
    llvm::internalizeModule(
        linked, [&](const llvm::GlobalValue &value) { return !names.contains(value.getName()); });
  };
  if (llvm::Linker::linkModules(module, std::move(library), llvm::Linker::LinkOnlyNeeded,
                                internalize))
    return unavailable("cannot link " + name);
  return Error::success();
}

Error linkLibraries(llvm::Module &module, const Architecture &arch, const Strings &paths) {
  llvm::SMDiagnostic diagnostic;
  for (const std::string &path : paths) {
    if (!callsLibrary(module))
      break;
    auto library = llvm::getLazyIRFileModule(path, diagnostic, module.getContext());
    if (!library)
      return unavailable("gpurepro's " + workerRelease() + " cannot read " + path + ": " +
                         diagnostic.getMessage().str());
    TRY(link(module, std::move(library)));
  }
  if (arch.vendor != Vendor::Rocm || paths.empty())
    return Error::success();
  return link(module,
              llvm::parseAssemblyString(libraryControls(arch), diagnostic, module.getContext()));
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
  module.setTargetTriple(llvm::Triple(tripleOf(arch.vendor)));
  if (request.emit == Emit::PortableIr) {
    expandNewerIntrinsics(module);
    return printPortably(module);
  }
  std::string features =
      arch.vendor == Vendor::Cuda ? TRY(ptxFeature(arch, request.ptxVersion)) : arch.features;
  llvm::TargetMachine *machine = TRY(machineFor(arch, features));
  module.setDataLayout(machine->createDataLayout());
  if (arch.vendor == Vendor::Cuda)
    module.setModuleFlag(llvm::Module::Override, "nvvm-reflect-ftz", request.flushDenormals);
  else
    module.setModuleFlag(llvm::Module::Error, "amdhsa_code_object_version", 500);
  TRY(linkLibraries(module, arch, request.libraries));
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
