// Finds the toolchains on this machine, and asks each what it is.
#pragma once

#include "backends/toolchain/toolchain.h"

namespace gpurepro {

/// The C++ compiler that nvcc is given.
std::optional<Path> findHostCompiler();

/// The folders that may hold a toolchain: those of PATH, the usual variables, the usual places
/// and conda environments. `GPUREPRO_TOOLCHAIN_PATH` replaces them all.
std::vector<Path> usualRoots();

/// The toolchain of each family that `root` holds. An LLVM build tree is a root too.
std::vector<Toolchain> inspectRoot(const Path &root);

} // namespace gpurepro
