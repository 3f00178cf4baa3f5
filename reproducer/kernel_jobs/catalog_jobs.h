// Catalog kernels as jobs, one at a time or many at once.
#pragma once

#include "backends/toolchain/architecture.h"
#include "kernels/catalog/catalog.h"
#include "kernels/drivers/kernel_compiler.h"
#include "reproducer/replay/replay.h"

namespace gpurepro {

/// True when releases of `family` compile for `arch`: LLVM's for both vendors, a vendor's for its
/// own.
bool compilesFor(Family family, const Architecture &arch);

/// Compiles the kernels, in one module, on a toolchain whose name starts with `family`.
/// `needsOf` the job tells what to fetch. For a name, see `kernels::selectKernels`.
Job catalogJob(const std::vector<kernels::Kernel> &kernels, const Strings &archs, Family family);

/// An outcome for each kernel, in order. Kernels share a job, which saves starting the compilers
/// for each; a job that does not pass is halved until its kernels stand alone, so every outcome
/// that is not a pass is that of `makeJob({kernel})`. A pass has its share of the job's time.
Expected<std::vector<Outcome>>
replayKernels(Session &session, const std::vector<kernels::Kernel> &kernels,
              llvm::function_ref<Job(const std::vector<kernels::Kernel> &)> makeJob,
              const Toolchain &toolchain);

/// `replayKernels` with `catalogJob`.
Expected<std::vector<Outcome>> compileKernels(Session &session,
                                              const std::vector<kernels::Kernel> &kernels,
                                              const std::string &arch, const Toolchain &toolchain);

/// The vendor's newest installed toolchain that fills `needs`.
std::optional<Toolchain> installedForKernels(Session &session, Vendor vendor, const Roles &needs);

/// The user's first toolchain, else `installedForKernels`, else the vendor's latest.
Expected<Toolchain> toolchainForKernels(Session &session, Vendor vendor, const Roles &needs);

} // namespace gpurepro
