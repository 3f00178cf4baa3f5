// LLVM's part: linking the device libraries, optimizing, and generating code, with the options
// that TensorFlow's kernel generator uses.
#pragma once

#include "kernels/lowering.h"

namespace llvm {
class Module;
}

namespace gpurepro::kernels {

Expected<std::string> generateCode(llvm::Module &module, const Architecture &arch,
                                   const LowerRequest &request);

/// Expands the intrinsics that older GPU back ends cannot select.
void expandNewerIntrinsics(llvm::Module &module);

/// The module's text, without the attributes and flags that releases since LLVM 15 have added.
std::string printPortably(llvm::Module &module);

} // namespace gpurepro::kernels
