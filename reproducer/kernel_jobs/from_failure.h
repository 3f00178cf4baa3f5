// From a failure of TensorFlow's kernel generator to a job that replays its last stage.
#pragma once

#include "backends/drivers/job.h"
#include "reproducer/log/failure.h"
#include "reproducer/replay/session.h"

namespace gpurepro {

/// True when hlo_to_kernel or tf_to_kernel failed, or a tool under one of them.
bool isGeneratorFailure(const Failure &failure);

/// Every release from CUDA 12.0 and ROCm 5 on takes these. With two, the bundling tool runs too.
Strings defaultArchs(Vendor vendor);

enum class KernelOrigin {
  Dumped,
  Regenerated,
  StandIn, ///< The catalog has no kernel of the log's name, or the log gave none.
};

struct GeneratorJob {
  Job job;
  KernelOrigin origin = KernelOrigin::Dumped;
  Strings assumptions;
};

/// Uses the log's dump where it is whole and readable, and the catalog otherwise. `archs` are the
/// user's, and replace the log's.
Expected<GeneratorJob> generatorJob(Workers &workers, const Failure &failure, const Strings &archs);

/// The generator's whole command line, to run in the user's checkout: the log's words, with the
/// arguments that Bazel skipped restored from the label. Empty when the log names no kernel.
Strings restoredGeneratorCommand(const Failure &failure, const Strings &archs);

/// That command line, as a command for the user's own build of the generator.
inline Command ownGeneratorCommand(const Strings &argv) {
  return {Role::OwnGenerator, {argv.begin() + 1, argv.end()}};
}

/// For the bundle of a job that compiles a gpu.module: the kernel as `kernel.mlir`, as
/// `kernel.ptx` or `kernel.s`, and as `kernel.cu` and `kernel.hip` where the catalog has it. What
/// `toolchain` cannot make is left out; other jobs have no such files.
Expected<Files> kernelViews(Workers &workers, const Job &job, StringRef kernelName,
                            const Toolchain &toolchain);

} // namespace gpurepro
