#include "backends/support/interrupt.h"

#include <atomic>
#include <csignal>
#include <sys/eventfd.h>

namespace gpurepro {
namespace {

std::atomic<int> received = 0;
const int wakeUp = ::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

void onSignal(int number) {
  received = number;
  ::eventfd_write(wakeUp, 1);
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
  if (!received)
    return Error::success();
  return raise({ProblemKind::Interrupted, "interrupted", "run the same command to go on"});
}

int interruptDescriptor() { return wakeUp; }

} // namespace gpurepro
