#pragma once

#include "reproducer/case/case.h"

namespace gpurepro {

/// Runs a stored case on the user's one toolchain, and gives the exit status for `git bisect run`:
/// 0 for a commit before the change, 1 for one after it, 125 for one that cannot tell, and 128 to
/// stop on an error of our own. The case is left as it is.
int gitBisectStatus(Session &session, const Path &path, Change sought);

} // namespace gpurepro
