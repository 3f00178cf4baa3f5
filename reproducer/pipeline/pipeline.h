// The steps on a case, in order. Each is saved as it ends, so an interrupted job resumes there.
//
// A result stays in the case until a newer one is complete. It carries a digest of its inputs, so
// no step has to clear another's result: one whose inputs have changed is not shown, and is redone.
#pragma once

#include "reproducer/case/open_case.h"
#include "reproducer/report/tracker.h"

namespace gpurepro {

enum class Step { Replay, Bisect, Reduce, Explain, Report };

/// Does `step` anew, after the earlier steps that it needs and that are not current.
Error runStep(Session &session, OpenCase &open, Step step, std::optional<Tracker> tracker = {});

/// Does all that the case lacks.
Error finishCase(Session &session, OpenCase &open, std::optional<Tracker> tracker = {});

/// Saves what the replay of a case that was just made from a log found.
Error saveReconstruction(OpenCase &open);

/// The case as it stands now: this process's replay, and the stored results that still hold.
Case currentView(Session &session, const OpenCase &open);

} // namespace gpurepro
