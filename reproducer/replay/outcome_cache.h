// Outcomes by the contents of everything that went into them.
#pragma once

#include "backends/toolchain/toolchain.h"
#include "reproducer/replay/job.h"
#include "reproducer/replay/outcome.h"

namespace gpurepro {

class CachedOutcome {
public:
  CachedOutcome(const Job &job, const Toolchain &toolchain, const Limits &limits);

  std::optional<Outcome> load() const;
  /// Time-outs, kills and `unavailable` say more about the machine than the job, and are left out.
  Error store(const Outcome &outcome) const;

private:
  Path file;
  Limits limits;
};

} // namespace gpurepro
