// One night: measure, compare with the history, triage what is new, write the reports, remember.
#pragma once

#include "reproducer/nightly/compare.h"
#include "reproducer/nightly/shards.h"

namespace gpurepro::nightly {

/// A configuration with the command line's options applied to it.
struct Request {
  Config config;
  Settings settings;
  /// Names the night that a shard or a merge belongs to.
  std::string run;
};

Expected<Request> makeRequest(const Path &configFile, Settings settings, std::string run);

enum class Source { OwnRuns, Shards };

struct Concluded {
  Night night;
  Ledger ledger;
};

/// The history changes only at the very end, after the reports are written. So a run that is cut
/// short leaves nothing half told, and the next one tells it all.
Expected<Concluded> runNight(const Request &request, Source source);

/// Runs a part of the matrix for a later merge, and does not write the history.
Expected<Results> runShard(const Request &request, Shard shard);

} // namespace gpurepro::nightly
