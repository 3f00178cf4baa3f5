// The toolchains that the user installed, and how a folder is asked what it holds.
#pragma once

#include "backends/toolchain/source.h"

namespace gpurepro {

/// Looks in the folders of PATH, the usual variables, the usual places and conda environments, or
/// else in those of `GPUREPRO_TOOLCHAIN_PATH`. It also looks in those that were added.
class InstalledSource : public ToolchainSource {
public:
  std::vector<Toolchain> installed() override;

  static Error add(const Path &root);
  /// False when the folder had not been added.
  static Expected<bool> forget(const Path &root);
};

/// The C++ compiler that nvcc is given.
std::optional<Path> findHostCompiler();
/// The release of that compiler, if it is GCC.
std::optional<Release> defaultGcc();

/// The toolchain of each family that `root` holds. An LLVM build tree is a root too.
std::vector<Toolchain> inspectRoot(const Path &root);

} // namespace gpurepro
