// Ctrl-C and deadlines as values. Either one ends the running children, and unwinds the work as an
// `Interrupted` error.
#pragma once

#include "backends/support/problem.h"

#include <thread>

namespace gpurepro {

/// Takes over SIGINT, SIGTERM and SIGHUP. A second signal ends the process at once.
void catchInterrupts();
/// The signal that interrupted this process, or 0.
int interruptSignal();
/// Long loops call this.
Error checkInterrupt();
/// Readable while `checkInterrupt` fails.
int interruptDescriptor();

/// Interrupts the process's work after some time, unless it is destroyed first. At most one
/// Deadline may exist.
class Deadline {
public:
  enum class Kind {
    Budget,
    Grace, ///< Also lets work go on after a signal that has already come.
  };

  Deadline(double seconds, Kind kind);
  ~Deadline();

  /// Nothing when no deadline is set.
  static std::optional<double> secondsLeft();

private:
  std::jthread timer;
};

} // namespace gpurepro
