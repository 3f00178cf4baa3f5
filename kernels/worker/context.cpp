#include "kernels/worker/context.h"

#include "mlir/IR/Diagnostics.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/ROCDL/ROCDLToLLVMIRTranslation.h"

namespace gpurepro::kernels {

mlir::MLIRContext &sharedContext() {
  // The context is leaked on purpose: destroying it would only slow the worker's exit.
  static mlir::MLIRContext *context = [] {
    mlir::DialectRegistry registry;
    mlir::registerAllDialects(registry);
    mlir::registerAllExtensions(registry);
    mlir::registerBuiltinDialectTranslation(registry);
    mlir::registerGPUDialectTranslation(registry);
    mlir::registerLLVMDialectTranslation(registry);
    mlir::registerNVVMDialectTranslation(registry);
    mlir::registerROCDLDialectTranslation(registry);
    auto *made = new mlir::MLIRContext(registry, mlir::MLIRContext::Threading::DISABLED);
    made->allowUnregisteredDialects();
    made->printOpOnDiagnostic(false);
    return made;
  }();
  return *context;
}

Error withDiagnostics(StringRef what, llvm::function_ref<llvm::LogicalResult()> step) {
  std::string first;
  mlir::ScopedDiagnosticHandler handler(&sharedContext(), [&](mlir::Diagnostic &diagnostic) {
    if (!first.empty() || diagnostic.getSeverity() != mlir::DiagnosticSeverity::Error)
      return;
    if (auto place = llvm::dyn_cast<mlir::FileLineColLoc>(diagnostic.getLocation()))
      first = ": line " + std::to_string(place.getLine());
    first += ": " + diagnostic.str();
  });
  if (llvm::failed(step()))
    return unavailable(what.str() + first);
  return Error::success();
}

Expected<mlir::OwningOpRef<mlir::ModuleOp>> parseMlir(StringRef text) {
  mlir::OwningOpRef<mlir::ModuleOp> module;
  TRY(withDiagnostics("MLIR " LLVM_VERSION_STRING " cannot read the module", [&] {
    module = mlir::parseSourceString<mlir::ModuleOp>(text.str(), &sharedContext());
    return llvm::success(module.get() != nullptr);
  }));
  return module;
}

std::string printMlir(mlir::Operation *operation, Syntax syntax) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  operation->print(stream, mlir::OpPrintingFlags().printGenericOpForm(syntax == Syntax::Generic));
  return StringRef(text).rtrim().str() + "\n";
}

Error runPipeline(mlir::ModuleOp module, StringRef pipeline) {
  [[maybe_unused]] static const bool registered = (mlir::registerAllPasses(), true);
  std::string complaint;
  llvm::raw_string_ostream complaints(complaint);
  mlir::FailureOr<mlir::OpPassManager> parsed = mlir::parsePassPipeline(pipeline, complaints);
  if (llvm::failed(parsed))
    return unavailable("MLIR cannot read the pipeline: " + complaint);
  mlir::PassManager manager(&sharedContext());
  static_cast<mlir::OpPassManager &>(manager) = std::move(*parsed);
  return withDiagnostics("MLIR cannot lower the module", [&] { return manager.run(module); });
}

} // namespace gpurepro::kernels
