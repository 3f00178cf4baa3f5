// Outcomes by the contents of everything that went into them.
#pragma once

#include "backends/drivers/job.h"
#include "backends/toolchain/toolchain.h"
#include "reproducer/replay/verdict.h"

namespace gpurepro {

std::string outcomeKey(const Job &job, const Toolchain &toolchain);

/// False for time-outs, kills, missing headers and `unavailable`, which depend on the machine.
bool isReusable(const Outcome &outcome);

/// Nothing when there is none, or when a system header that the run read has changed.
std::optional<Outcome> loadOutcome(StringRef key);
Error storeOutcome(StringRef key, const Outcome &outcome);

} // namespace gpurepro
