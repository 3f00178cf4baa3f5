// Reading and printing MLIR, for every operation of the worker.
#pragma once

#include "backends/support/problem.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace gpurepro::kernels {

/// Knows every upstream dialect and conversion, loading each on first use, and lets operations of
/// other dialects through in generic form.
mlir::MLIRContext &sharedContext();

/// Runs `step`. If it fails, MLIR's first error follows `what` in an `Unavailable` problem.
Error withDiagnostics(StringRef what, llvm::function_ref<llvm::LogicalResult()> step);

/// Parses and verifies. Text that is not one `module` is wrapped in one.
Expected<mlir::OwningOpRef<mlir::ModuleOp>> parseMlir(StringRef text);

enum class Syntax { Custom, Generic };
/// Without locations, and ending in a newline.
std::string printMlir(mlir::Operation *operation, Syntax syntax);

/// `pipeline` as for `mlir-opt --pass-pipeline`.
Error runPipeline(mlir::ModuleOp module, StringRef pipeline);

} // namespace gpurepro::kernels
