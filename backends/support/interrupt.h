// Ctrl-C as a value: it ends running children, and unwinds the job as an `Interrupted` error.
#pragma once

#include "backends/support/problem.h"

namespace gpurepro {

/// Takes over SIGINT, SIGTERM and SIGHUP. A second signal ends the process at once.
void catchInterrupts();
/// The signal that interrupted this process, or 0.
int interruptSignal();
/// Long loops call this.
Error checkInterrupt();
/// Becomes readable at an interrupt, and stays so.
int interruptDescriptor();

} // namespace gpurepro
