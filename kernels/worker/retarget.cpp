// Element-wise kernels differ between the vendors in three things only: how a thread finds its
// position, how a kernel is marked, and what the math library's functions are called.
#include "kernels/worker/device_module.h"
#include "kernels/worker/math_library.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Builders.h"

namespace gpurepro::kernels {
namespace {

using mlir::LLVM::LLVMFuncOp;

struct VendorNames {
  StringRef nvvm;
  StringRef rocdl;

  StringRef of(Vendor vendor) const { return vendor == Vendor::Rocm ? rocdl : nvvm; }
  StringRef other(Vendor vendor) const { return vendor == Vendor::Rocm ? nvvm : rocdl; }
};

constexpr VendorNames dialects = {"nvvm", "rocdl"};
constexpr VendorNames libraries = {"__nv_", "__ocml_"};
constexpr VendorNames kernelMarks = {"nvvm.kernel", "rocdl.kernel"};
/// Each name is followed by x, y or z.
constexpr std::array<VendorNames, 4> positions = {{
    {"nvvm.read.ptx.sreg.tid.", "rocdl.workitem.id."},
    {"nvvm.read.ptx.sreg.ctaid.", "rocdl.workgroup.id."},
    {"nvvm.read.ptx.sreg.ntid.", "rocdl.workgroup.dim."},
    {"nvvm.read.ptx.sreg.nctaid.", "rocdl.grid.dim."},
}};

Error noEquivalent(StringRef name, Vendor vendor) {
  return unavailable("the kernel cannot be retargeted: " + name.str() + " has no twin in " +
                     dialects.of(vendor).upper());
}

Error replaceOperation(mlir::Operation *operation, Vendor vendor) {
  StringRef name = operation->getName().getStringRef();
  const auto *position = llvm::find_if(
      positions, [&](const VendorNames &names) { return name.drop_back() == names.other(vendor); });
  if (position == positions.end())
    return noEquivalent(name, vendor);
  mlir::OpBuilder builder(operation);
  mlir::Location place = operation->getLoc();
  mlir::OperationState equivalent(place, position->of(vendor).str() + name.back());
  // ROCDL reads sizes through a library function that returns 64 bits.
  bool wide = position->of(vendor).contains(".dim.");
  equivalent.addTypes(builder.getIntegerType(wide ? 64 : 32));
  mlir::Value value = builder.create(equivalent)->getResult(0);
  mlir::Type wanted = operation->getResult(0).getType();
  if (value.getType() != wanted)
    value = wide ? mlir::LLVM::TruncOp::create(builder, place, wanted, value).getResult()
                 : mlir::LLVM::ZExtOp::create(builder, place, wanted, value).getResult();
  operation->getResult(0).replaceAllUsesWith(value);
  operation->erase();
  return Error::success();
}

/// libdevice has no f16 functions, so give the declaration a body that computes in f32.
void defineThroughFloat(LLVMFuncOp half, const std::string &floatSymbol) {
  mlir::OpBuilder builder(half);
  mlir::Location place = half.getLoc();
  mlir::Type single = builder.getF32Type();
  mlir::Type result = half.getFunctionType().getReturnType();
  auto callee = mlir::SymbolTable::lookupNearestSymbolFrom<LLVMFuncOp>(
      half->getParentOp(), builder.getStringAttr(floatSymbol));
  if (!callee)
    callee = LLVMFuncOp::create(
        builder, place, floatSymbol,
        mlir::LLVM::LLVMFunctionType::get(result.isF16() ? single : result,
                                          std::vector(half.getNumArguments(), single)));
  half.setLinkage(mlir::LLVM::Linkage::Internal);
  builder.setInsertionPointToStart(half.addEntryBlock(builder));
  llvm::SmallVector<mlir::Value> operands;
  for (mlir::Value argument : half.getArguments())
    operands.push_back(mlir::LLVM::FPExtOp::create(builder, place, single, argument));
  mlir::Value value = mlir::LLVM::CallOp::create(builder, place, callee, operands).getResult();
  if (result.isF16())
    value = mlir::LLVM::FPTruncOp::create(builder, place, result, value);
  mlir::LLVM::ReturnOp::create(builder, place, value);
}

Error replaceDeclaration(LLVMFuncOp declaration, Vendor vendor) {
  std::optional<MathFunction> function = MathFunction::parse(declaration.getName());
  if (!function)
    return noEquivalent(declaration.getName(), vendor);
  if (function->bits == 16) {
    defineThroughFloat(declaration, MathFunction{function->name, 32}.symbol(vendor));
    return Error::success();
  }
  mlir::Operation *module = declaration->getParentOp();
  auto equivalent = mlir::StringAttr::get(module->getContext(), function->symbol(vendor));
  if (llvm::failed(mlir::SymbolTable::replaceAllSymbolUses(declaration, equivalent, module)))
    return noEquivalent(declaration.getName(), vendor);
  if (mlir::SymbolTable::lookupSymbolIn(module, equivalent))
    declaration.erase();
  else
    declaration.setSymNameAttr(equivalent);
  return Error::success();
}

/// Converts the kernel mark, and drops the other vendor's hints, which do not affect results.
bool replaceAttributes(mlir::Operation *operation, Vendor vendor) {
  bool isKernel = operation->hasAttr(kernelMarks.other(vendor));
  for (mlir::NamedAttribute attribute : llvm::to_vector(operation->getDiscardableAttrs()))
    if (attribute.getName().strref().split('.').first == dialects.other(vendor))
      operation->removeDiscardableAttr(attribute.getName());
  if (isKernel) {
    mlir::Builder builder(operation->getContext());
    operation->setAttr(kernelMarks.of(vendor), builder.getUnitAttr());
    // Without this attribute, ROCDL limits a block to 256 threads.
    if (vendor == Vendor::Rocm)
      operation->setAttr("rocdl.max_flat_work_group_size", builder.getI32IntegerAttr(1024));
  }
  return isKernel;
}

} // namespace

Expected<bool> retarget(mlir::Operation *module, Vendor vendor) {
  module->getContext()->getOrLoadDialect(dialects.of(vendor));
  std::vector<mlir::Operation *> operations;
  module->walk([&](mlir::Operation *operation) { operations.push_back(operation); });
  bool changed = false;
  for (mlir::Operation *operation : operations) {
    changed |= replaceAttributes(operation, vendor);
    auto function = llvm::dyn_cast<LLVMFuncOp>(operation);
    if (function && function.isExternal() &&
        function.getName().starts_with(libraries.other(vendor)))
      TRY(replaceDeclaration(function, vendor));
    else if (operation->getName().getDialectNamespace() == dialects.other(vendor))
      TRY(replaceOperation(operation, vendor));
    else
      continue;
    changed = true;
  }
  return changed;
}

} // namespace gpurepro::kernels
