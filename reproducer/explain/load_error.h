// "No kernel image is available": what a program holds, against what the GPU needs.
#pragma once

#include "reproducer/case/case.h"

namespace gpurepro {

/// The targets of the CUDA fat binaries and HIP code objects in a program, library or object.
Strings targetsIn(StringRef binary);

/// Whether a GPU can load code built for `target`.
bool canLoad(StringRef gpu, StringRef target);

/// `binary` and `gpus` are the user's; where they are empty, the log may tell.
Expected<Explanation> explainLoadError(const Failure &failure, const Path &binary,
                                       const Strings &gpus);

} // namespace gpurepro
