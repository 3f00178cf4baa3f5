// One night: measure, compare with the history, triage what is new, write the reports, remember.
#pragma once

#include "reproducer/nightly/compare.h"
#include "reproducer/nightly/shards.h"

namespace gpurepro::nightly {

/// A configuration with the command line's options applied to it.
struct Request {
  Config config;
  Settings settings;
  /// The --run name that a night's shards and merge share.
  std::string run;
};

Expected<Request> makeRequest(const Path &configFile, Settings settings, std::string run);

enum class Source { OwnRuns, Shards };

struct NightResult {
  Night night;
  History history;
};

/// Saves the history last, after the reports are written. If the run is interrupted, the next run
/// reports the same changes again.
Expected<NightResult> runNight(const Request &request, Source source);

/// Runs a part of the matrix for a later merge, and does not write the history.
Expected<Results> runShard(const Request &request, Shard shard);

} // namespace gpurepro::nightly
