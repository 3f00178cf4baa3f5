// The steps on a case, in order. Each is saved as it ends, so an interrupted job goes on from
// there.
#pragma once

#include "reproducer/report/tracker.h"

namespace gpurepro {

enum class Step { Replay, Bisect, Reduce, Explain, Report };

/// A case in its folder, which no other gpurepro works on while this lives.
struct OpenCase {
  Case subject;
  FileLock lock;
  /// True when this process saw it reproduce, or fail to.
  bool replayed = false;
};

/// Gives a case just made from a log its folder. It goes on from an earlier run on the same input.
Expected<OpenCase> placeCase(Session &session, Case subject);

/// A stored case or bundle. It is worked on where it is, unless it is a bundle or the user named
/// another output folder.
Expected<OpenCase> openCase(Session &session, const Path &path);

/// Does `step` anew, after those of the steps before it that it needs and lacks.
Error runStep(Session &session, OpenCase &open, Step step, std::optional<Tracker> tracker = {});

/// Does all that the case lacks.
Error finishCase(Session &session, OpenCase &open, std::optional<Tracker> tracker = {});

} // namespace gpurepro
