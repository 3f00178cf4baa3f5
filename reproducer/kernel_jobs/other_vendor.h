#pragma once

#include "reproducer/replay/replay.h"

namespace gpurepro {

/// The same job for the other vendor's GPUs. Empty for a job that is not the generator's.
std::optional<Job> otherVendorJob(const Job &job);

/// A sentence on how the generator's job fares on the other vendor's newest installed toolchain.
/// Empty for another job, where there is no such toolchain, or where the user chose the toolchains.
Expected<std::string> tryOtherVendor(Session &session, const Job &job);

} // namespace gpurepro
