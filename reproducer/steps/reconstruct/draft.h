#pragma once

#include "reproducer/case/case.h"

#include <functional>

namespace gpurepro {

/// An input that may show a failure. Only a replay can tell.
struct Draft {
  Origin origin = Origin::Exact;
  Job job;
  Assumptions assumptions;
  /// Set when `job` is only a probe. It makes the real job from the compiler's output for that
  /// probe.
  std::function<std::optional<Job>(StringRef output)> refine;
  /// The command's include folders that exist here, but that the user has not allowed.
  std::vector<Path> closedFolders;
};

/// Gets the case as it will be if the replay that is running reproduces it. Called on another
/// thread, once that replay has proved slow.
using OnSlowReplay = std::function<void(Case likely)>;

/// Drafts, best first, and why there are no better ones.
struct Drafts {
  std::vector<Draft> list;
  Strings missing;
  OnSlowReplay onSlowReplay;
};

/// From the user's source tree.
Error draftExact(Session &session, const Failure &failure, Drafts &drafts);
/// From IR or source printed in the log.
void draftDumped(const Failure &failure, Drafts &drafts);
/// From the diagnostic alone.
Error draftSynthesized(Session &session, const Failure &failure, Drafts &drafts);
/// For a failure of TensorFlow's kernel generator.
Error draftGenerated(Session &session, const Failure &failure, Drafts &drafts);

} // namespace gpurepro
