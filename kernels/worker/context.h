// Reading and printing MLIR, for every operation of the worker.
#pragma once

#include "backends/support/problem.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace gpurepro::kernels {

/// The worker's context. It loads any upstream dialect on first use, and accepts operations of
/// other dialects in generic form.
mlir::MLIRContext &sharedContext();

/// Runs `step`. A failure is `Unavailable`, with `what` and MLIR's first error as the message.
Error withDiagnostics(StringRef what, llvm::function_ref<llvm::LogicalResult()> step);

/// Parses and verifies. Text that is not one `module` is wrapped in one.
Expected<mlir::OwningOpRef<mlir::ModuleOp>> parseMlir(StringRef text);

enum class Syntax { Custom, Generic };
/// Prints without locations, and ends with a newline.
std::string printMlir(mlir::Operation *operation, Syntax syntax);

/// Runs `pipeline`, which has the syntax of `mlir-opt --pass-pipeline`.
Error runPipeline(mlir::ModuleOp module, StringRef pipeline);

} // namespace gpurepro::kernels
