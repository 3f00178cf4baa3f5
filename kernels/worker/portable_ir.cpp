#include "kernels/worker/codegen.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace gpurepro::kernels {

std::string printPortably(llvm::Module &module) {
  module.setDataLayout("");
  module.setModuleIdentifier("");
  module.setSourceFileName("");
  for (llvm::Function &function : module) {
    // Attributes that are strings carry a kernel's limits, and every release reads them.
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
