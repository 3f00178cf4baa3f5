// A link that fails is rebuilt from its sources. Its object files were made by one release, so they
// would hide every change in the compiler.
#pragma once

#include "reproducer/steps/reconstruct/exact.h"

namespace gpurepro {

/// The commands that make the link's objects, from the log or the build's database, and then the
/// link. Objects whose commands are unknown are left out, and listed in `assumptions`.
Expected<std::vector<BuildCommand>> commandsOfLink(const Settings &settings, const Failure &failure,
                                                   Assumptions &assumptions);

bool linksCudaRuntime(const Strings &argv);

/// A replayed link lacks the build's libraries, so it would fail on every release. Defines the C
/// symbols that `output` misses, other than `wanted`. None if there are no such symbols.
std::optional<Job> withStandInSymbols(Job job, StringRef wanted, StringRef output);

} // namespace gpurepro
