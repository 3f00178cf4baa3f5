// From a job that fails to the smallest job that fails in the same way.
#pragma once

#include "reproducer/replay/replay.h"

#include <functional>

namespace gpurepro {

struct ReduceRequest {
  Job job;
  /// As a replay of `job` on `bad` gave it, so its hints point into the job's files.
  Signature signature;
  Toolchain bad;
  /// Every accepted result passes on this one.
  std::optional<Toolchain> good;
  /// Where these are set, `good` builds for them instead of the job's own architectures.
  Strings goodArchs;
  /// The share of runs on `bad` that show the failure.
  double failureRate = 1;
  /// For a hang or a memory blow-up, the limit that counts as one.
  Limits limits;
  /// The run of `job` on `bad`, where the caller has one.
  std::optional<Outcome> failure;
  /// The reduction stops after this time, with the best result so far.
  double seconds = 600;
  /// True to make only the first large cuts of a source, which leave it a valid program.
  bool isCoarse = false;
  /// The user's own interestingness test, which replaces both toolchains.
  std::optional<Path> testScript;
  /// Whether runs of the real driver may come from the outcome cache.
  Freshness freshness = Freshness::Fresh;
  /// For one source of a link: turns a candidate into the whole job, for the bad or the good
  /// toolchain.
  std::function<Job(const Job &)> linkOnBad, linkOnGood;
  /// Undoes in a compiler's output the renaming that a pass did to the input.
  std::function<std::string(StringRef)> restoreNames;
  /// Called with each result that the real driver confirmed. To resume, reduce the last of them.
  std::function<Error(const Job &)> save;
  /// Called with each step of a source that only the failing stage has seen so far.
  std::function<Error(const Job &)> saveDraft;

  /// `job` as the good toolchain must build it.
  Job forGood(const Job &job) const;
};

struct Reduced {
  Job job;
  /// False when the time ran out first.
  bool finished = false;
  size_t tests = 0;
};

/// Reduces inputs, commands and flags, whatever the language. A job with a built-in role keeps it.
Expected<Reduced> reduce(Session &session, const ReduceRequest &request);

} // namespace gpurepro
