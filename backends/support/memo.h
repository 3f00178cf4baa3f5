#pragma once

#include "backends/support/files.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace gpurepro {

/// A file's identity, size and times: it changes when the file is replaced or rewritten.
std::string fileStamp(const Path &path);

/// What `compute` gave for `key` in any earlier run. An empty answer is not remembered.
std::string remembered(StringRef key, llvm::function_ref<std::string()> compute);

} // namespace gpurepro
