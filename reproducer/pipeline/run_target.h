// What `gpurepro run` was pointed at.
#pragma once

#include "backends/toolchain/architecture.h"
#include "kernels/catalog/catalog.h"
#include "reproducer/case/case.h"

namespace gpurepro {

struct RunRequest {
  Strings flags; ///< For a program's compiler.
  std::optional<std::string> expectedOutput;
  uint64_t seed = 0;
};

/// A case, a kernel's name, a file of MLIR or a program, as a case whose job compiles it.
Expected<Case> openRunTarget(Session &session, const std::string &name, const RunRequest &request);

/// A catalog kernel's case, with no failure yet.
Case catalogCase(const kernels::Kernel &kernel, const Strings &archs, Family family);

/// False for a program, which runs only on its own vendor's GPUs.
bool isKernelTarget(const Case &target);

/// A case, with no failure yet, whose job runs the target on a GPU of `arch`, or else on the CPU.
Expected<Case> launchCase(const Case &target, const std::optional<Architecture> &arch,
                          const RunRequest &request);

} // namespace gpurepro
