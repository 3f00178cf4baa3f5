#include "backends/support/interrupt.h"

#include "backends/support/clock.h"

#include <atomic>
#include <csignal>
#include <sys/eventfd.h>

namespace gpurepro {
namespace {

std::atomic<int> received = 0;
std::atomic<bool> stopped = false;
const int wakeUp = ::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

const Stopwatch sinceStart;
/// In seconds on `sinceStart`. Negative when no deadline is set.
std::atomic<double> deadline = -1;

void stop() {
  stopped = true;
  ::eventfd_write(wakeUp, 1);
}

void resume() {
  eventfd_t count = 0;
  ::eventfd_read(wakeUp, &count);
  stopped = false;
}

void onSignal(int number) {
  received = number;
  stop();
}

} // namespace

void catchInterrupts() {
  struct sigaction action = {};
  action.sa_handler = onSignal;
  action.sa_flags = SA_RESETHAND;
  for (int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before = {};
    ::sigaction(number, nullptr, &before);
    // A job started under nohup goes on ignoring the hang-up.
    if (number != SIGHUP || before.sa_handler != SIG_IGN)
      ::sigaction(number, &action, nullptr);
  }
}

int interruptSignal() { return received; }

Error checkInterrupt() {
  if (!stopped)
    return Error::success();
  return raise({ProblemKind::Interrupted, received ? "interrupted" : "the budget ran out",
                "run the same command to go on"});
}

Deadline::Deadline(double seconds, Kind kind) {
  if (kind == Kind::Grace)
    resume();
  deadline = sinceStart.seconds() + std::max(0.0, seconds);
  if (seconds <= 0)
    stop();
  else
    timer = std::jthread([seconds](const std::stop_token &cancelled) {
      if (sleepFor(seconds, cancelled))
        stop();
    });
}

Deadline::~Deadline() {
  timer = {};
  deadline = -1;
  resume();
  if (received)
    stop();
}

std::optional<double> Deadline::secondsLeft() {
  double at = deadline;
  return at < 0 ? std::nullopt : std::optional(std::max(0.0, at - sinceStart.seconds()));
}

int interruptDescriptor() { return wakeUp; }

} // namespace gpurepro
