#pragma once

#include "backends/process/worker.h"

namespace gpurepro::kernels {

/// The program that holds MLIR and LLVM's code generators.
inline WorkerSpec mlirWorker(std::vector<Path> readable = {}) {
  return {"gpurepro-worker", std::move(readable)};
}

} // namespace gpurepro::kernels
