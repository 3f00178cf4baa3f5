#include "kernels/worker/device_module.h"

#include "kernels/worker/codegen.h"
#include "kernels/worker/operations.h"

#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/Module.h"

namespace gpurepro::kernels {
namespace {

std::vector<mlir::Operation *> operationsNamed(mlir::Operation *root, StringRef name) {
  std::vector<mlir::Operation *> found;
  root->walk([&](mlir::Operation *operation) {
    if (operation->getName().getStringRef() == name)
      found.push_back(operation);
  });
  return found;
}

} // namespace

Expected<DeviceModule> readDeviceModule(StringRef text, const Architecture &arch) {
  DeviceModule device = {TRY(parseMlir(text))};
  std::vector<mlir::Operation *> modules = operationsNamed(*device.owner, "gpu.module");
  if (modules.size() != 1)
    return unavailable("the input holds " + counted(modules.size(), "gpu.module") + ", not one");
  device.module = modules.front();
  if (!operationsNamed(device.module, "gpu.func").empty())
    TRY(runPipeline(*device.owner, devicePipeline(arch)));
  device.retargeted = TRY(retarget(device.module, arch.vendor));
  return device;
}

Expected<std::unique_ptr<llvm::Module>> translate(const DeviceModule &device,
                                                  llvm::LLVMContext &context) {
  // LLVM's default layout would align 64-bit loads to 4 bytes; every target here aligns them to 8.
  device.module->setAttr("llvm.data_layout", mlir::StringAttr::get(&sharedContext(), "e-i64:64"));
  std::unique_ptr<llvm::Module> module;
  TRY(withDiagnostics("MLIR cannot translate the module to LLVM IR", [&] {
    module = mlir::translateModuleToLLVMIR(device.module, context, "kernel");
    return llvm::success(module != nullptr);
  }));
  return module;
}

Expected<Lowered> answerLower(const LowerRequest &request) {
  Architecture arch = TRY(Architecture::parse(request.arch));
  DeviceModule device = TRY(readDeviceModule(request.mlir, arch));
  if (request.emit == Emit::DeviceMlir) {
    // Detach the gpu.module, so that it prints without an enclosing module.
    device.module->remove();
    mlir::OwningOpRef<mlir::Operation *> alone = device.module;
    return Lowered{printMlir(*alone, Syntax::Generic), device.retargeted};
  }
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module = TRY(translate(device, context));
  return Lowered{TRY(generateCode(*module, arch, request)), device.retargeted};
}

} // namespace gpurepro::kernels
