#pragma once

#include "backends/drivers/job.h"
#include "backends/toolchain/toolchain.h"

namespace gpurepro {

/// A toolchain with one part from elsewhere, for as long as this lives.
struct Hybrid {
  ScratchFolder folder;
  Toolchain toolchain;
};

/// `base`, with `part` in the place of `role`.
Expected<Hybrid> swapPart(const Toolchain &base, Role role, const Path &part);

/// The job's parts that differ between two toolchains, and that can be swapped alone.
std::vector<Role> swappableRoles(const Job &job, const Toolchain &one, const Toolchain &other);

} // namespace gpurepro
