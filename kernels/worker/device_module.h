// A gpu.module in the LLVM dialect, for one vendor.
#pragma once

#include "backends/toolchain/architecture.h"
#include "kernels/worker/context.h"

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace gpurepro::kernels {

struct DeviceModule {
  mlir::OwningOpRef<mlir::ModuleOp> owner;
  mlir::Operation *module = nullptr;
  bool retargeted = false;
};

/// Reads a module, lowers what is above the LLVM dialect, and retargets it to `arch`'s vendor.
Expected<DeviceModule> readDeviceModule(StringRef text, const Architecture &arch);

Expected<std::unique_ptr<llvm::Module>> translate(const DeviceModule &device,
                                                  llvm::LLVMContext &context);

/// Replaces the other vendor's thread positions, kernel marks and library calls with `vendor`'s.
/// Returns whether anything changed. An operation with no equivalent is `Unavailable`.
Expected<bool> retarget(mlir::Operation *module, Vendor vendor);

} // namespace gpurepro::kernels
