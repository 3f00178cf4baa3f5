// The stages of a built-in role that the worker's LLVM runs.
#pragma once

#include "backends/drivers/workspace.h"
#include "kernels/lowering.h"

namespace gpurepro {

/// The role that holds a vendor's device library.
Role libraryRole(Vendor vendor);

/// The toolchain's bitcode files for `mlir` to link; none when it calls no library.
Expected<Strings> deviceLibraries(const Toolchain &toolchain, Vendor vendor, StringRef mlir);

/// Lowers in the worker, and writes the code to `file` in the workspace. When LLVM crashes, the
/// outcome says so and there is no file.
Error lowerToFile(Workspace &workspace, const kernels::LowerRequest &request,
                  const std::string &file);

/// A worker that fails on one input leaves that run without a verdict, and must not end the search
/// that asked for it.
Error cannotTell(Error error);

/// Makes the worker's crash, as `Workers` reports it, the outcome. Else `cannotTell`.
Error recordWorkerCrash(Workspace &workspace, Error error, Stage stage);

} // namespace gpurepro
