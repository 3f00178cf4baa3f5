// A case that starts from a job and not from a log: its failure is whatever running the job shows.
#pragma once

#include "reproducer/case/case.h"

namespace gpurepro {

/// False for a case whose job has not been seen to fail.
bool hasFailure(const Case &subject);

/// True when the case has no failure, and passed wherever it was tried.
bool passedEverywhere(const Case &subject);

/// Runs the job on each of the user's toolchains; with none, on the case's own or the newest. The
/// first failure becomes the case's. Without one, `missing` says how it went.
Error observe(Session &session, Case &subject);

/// As `observe`, for a run that was made already.
void addObservation(Case &subject, const Toolchain &toolchain, const Outcome &outcome);

} // namespace gpurepro
