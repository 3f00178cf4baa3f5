// The steps on a case, in order. Each is saved as it ends, so an interrupted job resumes there.
//
// A result stays in the case until a newer one is complete. It carries a digest of its inputs, so
// no step has to clear another's result: one whose inputs have changed is not shown, and is redone.
#pragma once

#include "reproducer/case/open_case.h"
#include "reproducer/steps/report/tracker.h"

#include <future>

namespace gpurepro {

enum class Step { Replay, Isolate, CoarseReduce, Bisect, Reduce, Explain, Report };
constexpr auto spellings(Step) {
  return std::array{"replay", "isolate", "coarse-reduce", "bisect", "reduce", "explain", "report"};
}

struct Goal {
  /// This step is done anew, after the steps that it needs. With none, all that the case lacks is
  /// done.
  std::optional<Step> step;
  std::optional<Tracker> tracker;
  /// Called as each step's result becomes known.
  std::function<void(Step)> onResult = [](Step) {};
  /// From `startCoarseReduction`, where that was called.
  std::shared_future<Case> coarse;
};

/// Starts the coarse reduction on another core, while the first replay of a crash still runs.
std::shared_future<Case> startCoarseReduction(Session &session, Case likely);

/// Stops at an interrupt, or when the session's budget runs out. If the goal includes a report,
/// that is then written from what is known. Only an interrupt is an error.
Error runSteps(Session &session, OpenCase &open, const Goal &goal = {});

/// Saves what the replay of a case that was just made from a log found.
Error saveReconstruction(OpenCase &open);

/// The case as it stands now: this process's replay, and the stored results that still hold.
Case currentView(Session &session, const OpenCase &open);

} // namespace gpurepro
