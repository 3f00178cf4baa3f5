#include "kernels/worker/codegen.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace gpurepro::kernels {

namespace {

/// Rewrites roundeven, maximum or minimum with older intrinsics. The order of -0 and +0 is lost,
/// but results are compared without regard to the sign of zero.
llvm::Value *expand(llvm::CallBase &call) {
  llvm::IRBuilder<> builder(&call);
  llvm::Value *x = call.getArgOperand(0);
  if (call.getIntrinsicID() == llvm::Intrinsic::roundeven)
    return builder.CreateUnaryIntrinsic(llvm::Intrinsic::rint, x);
  llvm::Value *y = call.getArgOperand(1);
  llvm::Value *number = call.getIntrinsicID() == llvm::Intrinsic::maximum
                            ? builder.CreateMaxNum(x, y)
                            : builder.CreateMinNum(x, y);
  llvm::Value *unordered = builder.CreateFCmpUNO(x, y);
  return builder.CreateSelect(unordered, builder.CreateFAdd(x, y), number);
}

} // namespace

void expandNewerIntrinsics(llvm::Module &module) {
  namespace id = llvm::Intrinsic;
  for (llvm::Function &function : llvm::make_early_inc_range(module)) {
    if (!llvm::is_contained<id::ID>({id::roundeven, id::maximum, id::minimum},
                                    function.getIntrinsicID()))
      continue;
    for (llvm::User *user : llvm::make_early_inc_range(function.users())) {
      auto *call = llvm::cast<llvm::CallBase>(user);
      call->replaceAllUsesWith(expand(*call));
      call->eraseFromParent();
    }
    function.eraseFromParent();
  }
}

std::string printPortably(llvm::Module &module) {
  module.setDataLayout("");
  module.setModuleIdentifier("");
  module.setSourceFileName("");
  for (llvm::Function &function : module) {
    // Keep the string attributes: they carry a kernel's limits, and every release reads them.
    llvm::AttrBuilder kept(module.getContext());
    for (llvm::Attribute attribute : function.getAttributes().getFnAttrs())
      if (attribute.isStringAttribute())
        kept.addAttribute(attribute);
    function.setAttributes({});
    function.addFnAttrs(kept);
    for (llvm::Instruction &instruction : llvm::instructions(function)) {
      instruction.dropPoisonGeneratingAnnotations();
      if (auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
        call->setAttributes({});
    }
  }
  std::string text;
  llvm::raw_string_ostream(text) << module;
  return StringRef(text).ltrim().str();
}

} // namespace gpurepro::kernels
