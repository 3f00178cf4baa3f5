// The control for a failure that has no message. A damaged compiler crashes on every input, so its
// crash on the user's input shows nothing.
#pragma once

#include "reproducer/replay/replay.h"

namespace gpurepro {

/// Runs the program that gave `failure` again, on an empty input and with no optional flags. Says
/// why the toolchain is broken if it fails in the same way, and is empty otherwise.
Expected<std::string> whyBroken(Session &session, const Job &job, const Toolchain &toolchain,
                                const Outcome &failure);

} // namespace gpurepro
