// (Job, Toolchain) -> Outcome. Bisect, reduce, explain and nightly all come through here.
#pragma once

#include "backends/drivers/job.h"
#include "reproducer/replay/session.h"
#include "reproducer/replay/verdict.h"

namespace gpurepro {

enum class Freshness { Cached, Fresh };

struct RunOptions {
  Freshness freshness = Freshness::Cached;
  std::optional<Limits> limits; ///< The session's by default.
  /// A glob of the files to bring back in `Outcome::products`. Such a run is always fresh.
  std::string keep;
  std::stop_token stop;
};

/// Runs the job in a sandboxed scratch folder. What the compilers do is in the outcome; an error
/// is our own trouble, such as an interrupt or a full disk. Thread-safe.
Expected<Outcome> replay(Session &session, const Job &job, const Toolchain &toolchain,
                         const RunOptions &options = {});

} // namespace gpurepro
