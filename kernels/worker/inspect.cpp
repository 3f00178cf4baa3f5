#include "kernels/catalog/sources.h"
#include "kernels/worker/device_module.h"
#include "kernels/worker/operations.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

#include <re2/re2.h>

namespace gpurepro::kernels {
namespace {

std::optional<Element> elementOf(llvm::Type *type) {
  if (type->isStructTy() && type->getStructNumElements() == 2)
    return type->getStructElementType(0)->isDoubleTy() ? Element::C128 : Element::C64;
  type = type->getScalarType();
  return parseEnum<Element>((type->isIEEELikeFPTy() && !type->isBFloatTy() ? "f"
                             : type->isIntegerTy()                         ? "i"
                                                                           : "?") +
                            std::to_string(type->getScalarSizeInBits()));
}

/// The type that the function first loads or stores through `pointer`.
std::optional<Element> elementBehind(const llvm::Argument &pointer) {
  for (const llvm::Instruction &instruction : llvm::instructions(*pointer.getParent()))
    if (const llvm::Value *address = llvm::getLoadStorePointerOperand(&instruction);
        address && llvm::getUnderlyingObject(address) == &pointer)
      return elementOf(llvm::getLoadStoreType(&instruction));
  return std::nullopt;
}

Expected<Interface> interfaceOf(const llvm::Function &kernel) {
  static const RE2 elementWise("i(?:ppi(?:ii)?){0,3}ppiii");
  Interface interface = {kernel.getName().str()};
  std::string shape;
  for (const llvm::Argument &argument : kernel.args())
    shape += argument.getType()->isPointerTy()                   ? 'p'
             : argument.getType() == kernel.getArg(0)->getType() ? 'i'
                                                                 : '?';
  static const RE2 plainName(R"([\w$.]+)");
  if (!RE2::FullMatch(shape, elementWise) || !RE2::FullMatch(interface.symbol, plainName) ||
      !(kernel.getArg(0)->getType()->isIntegerTy(32) ||
        kernel.getArg(0)->getType()->isIntegerTy(64)))
    return unavailable("gpurepro cannot tell how to launch " + printable(interface.symbol) +
                       ": its arguments are not a count followed by scalars and flat arrays");
  interface.indexBits = kernel.getArg(0)->getType()->getIntegerBitWidth();
  for (size_t at = shape.find("pp"); at != std::string::npos; at = shape.find("pp", at + 2))
    interface.buffers.push_back(
        {!StringRef(shape).substr(at).starts_with("ppiii"), elementBehind(*kernel.getArg(at + 1))});
  return interface;
}

void readLaunchShape(mlir::Operation *function, Interface &interface) {
  for (const char *name : {"nvvm.maxntid", "rocdl.reqd_work_group_size", "gpu.known_block_size"})
    if (auto sizes = function->getAttrOfType<mlir::DenseI32ArrayAttr>(name);
        sizes && !sizes.empty())
      interface.block = std::clamp(sizes[0], 1, 1024);
  if (auto unroll = function->getAttrOfType<mlir::IntegerAttr>(unrollAttribute))
    interface.unroll = std::max<uint64_t>(unroll.getValue().getLimitedValue(16), 1);
}

} // namespace

Expected<std::vector<Interface>> answerInspect(const InspectRequest &request) {
  DeviceModule device = TRY(readDeviceModule(request.mlir, TRY(Architecture::parse(request.arch))));
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module = TRY(translate(device, context));
  mlir::SymbolTable symbols(device.module);
  std::vector<Interface> interfaces;
  for (const llvm::Function &function : *module)
    if (function.hasKernelCallingConv() && !function.isDeclaration()) {
      interfaces.push_back(TRY(interfaceOf(function)));
      readLaunchShape(symbols.lookup(function.getName()), interfaces.back());
    }
  if (interfaces.empty())
    return unavailable("the module has no kernel to launch");
  return interfaces;
}

} // namespace gpurepro::kernels
