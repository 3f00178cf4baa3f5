// "No kernel image is available": what a program holds, against what the GPU needs.
#pragma once

#include "reproducer/case/case.h"

namespace gpurepro {

/// Whether a GPU can load code built for `target`.
bool canLoad(StringRef gpu, StringRef target);

/// `held` are the targets in the user's program. Where they or `gpus` are empty, the log may tell.
Explanation explainLoadError(const Failure &failure, const Strings &held, const Strings &gpus);

} // namespace gpurepro
