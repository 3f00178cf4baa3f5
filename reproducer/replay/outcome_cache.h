// Outcomes by the contents of everything that went into them.
#pragma once

#include "backends/drivers/job.h"
#include "backends/toolchain/toolchain.h"
#include "reproducer/replay/verdict.h"

namespace gpurepro {

class CachedOutcome {
public:
  CachedOutcome(const Job &job, const Toolchain &toolchain, const Limits &limits);

  std::optional<Outcome> load() const;
  /// Leaves out time-outs, kills, missing headers and `unavailable`, which depend on the machine.
  Error store(const Outcome &outcome) const;

private:
  Path file;
  Limits limits;
};

} // namespace gpurepro
