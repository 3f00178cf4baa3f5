// Role::KernelCompiler: a gpu.module compiled the right way for the toolchain at hand. The
// toolchain runs every stage that it has a program for, the worker runs the rest, and any error
// fails it.
//   --arch=sm_80,sm_90   --input=kernel.mlir
//   --llvm   the toolchain is an LLVM release: it must have llc, and need not have ptxas
#pragma once

#include "backends/drivers/driver.h"
#include "backends/toolchain/architecture.h"

namespace gpurepro {

/// The source file of a catalog kernel's job.
constexpr const char *kernelFile = "kernel.mlir";

/// The programs that `compileKernel` runs where the toolchain has them.
inline const Roles optionalKernelTools = {Role::MlirOpt, Role::MlirTranslate, Role::LlvmLink,
                                          Role::Opt,     Role::Llc,           Role::Ptxas};

/// What a vendor's toolchain must have for `compileKernel`.
Roles kernelNeeds(Vendor vendor, StringRef mlir);

/// Returns the name of the cubin, PTX or code object in the workspace, if the outcome is a pass.
Expected<std::string> compileKernel(Workspace &workspace, const std::string &mlir,
                                    const Architecture &arch);

} // namespace gpurepro
