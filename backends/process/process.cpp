// The only file that includes Boost.Process.
#include "backends/process/process.h"

#include "backends/process/sandbox.h"
#include "backends/process/warden/protocol.h"
#include "backends/support/clock.h"
#include "backends/support/interrupt.h"

#include "llvm/ADT/ScopeExit.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>
#include <boost/process/v2/process.hpp>

#include <spawn.h>

namespace gpurepro {
namespace {

namespace asio = boost::asio;
using Stream = asio::posix::stream_descriptor;
using Socket = asio::local::stream_protocol::socket;
using boost::system::error_code;

std::vector<char *> pointersTo(Strings &words) {
  std::vector<char *> pointers;
  for (std::string &word : words)
    pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// Boost's own launcher forks, which costs 20 ms from a large heap, and leaks descriptors.
/// `descriptors` become the child's 0 to 3.
Expected<pid_t> spawn(const Launch &launch, const std::array<int, 4> &descriptors) {
  Wrapped wrapped = wrap(launch);
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawnattr_init(&attributes);
  for (size_t target = 0; target < descriptors.size(); ++target)
    if (descriptors[target] < 0)
      ::posix_spawn_file_actions_addopen(&actions, target, "/dev/null", O_RDONLY, 0);
    else
      ::posix_spawn_file_actions_adddup2(&actions, descriptors[target], target);
  ::posix_spawn_file_actions_addclosefrom_np(&actions, descriptors.size());
  if (!launch.folder.empty())
    ::posix_spawn_file_actions_addchdir_np(&actions, launch.folder.c_str());
  sigset_t all;
  ::sigfillset(&all);
  ::posix_spawnattr_setsigdefault(&attributes, &all);
  // In a session of its own, a child sees neither our terminal nor its Ctrl-C.
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);
  pid_t pid = 0;
  int why = ::posix_spawn(&pid, wrapped.argv[0].c_str(), &actions, &attributes,
                          pointersTo(wrapped.argv).data(), pointersTo(wrapped.environment).data());
  ::posix_spawn_file_actions_destroy(&actions);
  ::posix_spawnattr_destroy(&attributes);
  if (why != 0)
    return failed("cannot start " + wrapped.argv[0] + ": " + std::strerror(why));
  return pid;
}

/// One of a child's output streams, read as it comes.
struct Drain {
  Stream stream;
  std::string *into = nullptr;
  size_t limit = 0;
  std::FILE *echo = nullptr;
  std::array<char, 16384> chunk;

  explicit Drain(asio::io_context &context) : stream(context) {}

  void start() {
    stream.async_read_some(asio::buffer(chunk), [this](error_code why, size_t size) {
      keep(size);
      if (!why)
        start();
    });
  }

  /// Reads what is in the pipe now. A daemon may hold the pipe open, so this does not wait for its
  /// end.
  void finish() {
    error_code why;
    why = stream.non_blocking(true, why);
    while (!why)
      keep(stream.read_some(asio::buffer(chunk), why));
  }

  void keep(size_t size) {
    into->append(chunk.data(), std::min(size, limit - std::min(limit, into->size())));
    if (echo && std::fwrite(chunk.data(), 1, size, echo))
      std::fflush(echo);
  }
};

enum class Input { None, Questions };

/// The warden, and our ends of its streams.
class Child final : public Conversation {
public:
  Error start(const Launch &launch, Input kind) {
    TRY(checkInterrupt());
    std::vector<int> theirEnds;
    llvm::scope_exit closeTheirs([&] { std::ranges::for_each(theirEnds, ::close); });
    auto connect = [&](auto &ours) -> Expected<int> {
      constexpr bool socket = std::is_same_v<decltype(ours), Socket &>;
      int ends[2];
      if (socket ? ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)
                 : ::pipe2(ends, O_CLOEXEC))
        return failed(std::string("cannot make a pipe: ") + std::strerror(errno));
      if constexpr (socket)
        ours.assign(asio::local::stream_protocol(), ends[0]);
      else
        ours.assign(ends[0]);
      return theirEnds.emplace_back(ends[1]);
    };
    bool echoed = launch.streams == Streams::Echoed;
    std::array<int, 4> descriptors = {echoed ? STDIN_FILENO : -1};
    if (kind == Input::Questions)
      descriptors[0] = TRY(connect(input));
    descriptors[1] = descriptors[2] = TRY(connect(out.stream));
    if (launch.streams != Streams::Merged)
      descriptors[2] = TRY(connect(err.stream));
    descriptors[warden::controlDescriptor] = TRY(connect(control));
    process.emplace(context.get_executor(), TRY(spawn(launch, descriptors)));
    program = launch.argv.at(0);
    listen(launch);
    return Error::success();
  }

  Expected<Finished> wait(const std::stop_token &stop) {
    std::stop_callback onStop(stop, [this] { asio::post(context, [this] { dismiss(); }); });
    while (!over)
      context.run_one();
    return result();
  }

  Expected<std::string> ask(StringRef line, double seconds) override {
    std::string question = line.str() + "\n";
    bool writing = true;
    asio::async_write(input, asio::buffer(question), [&](error_code, size_t) { writing = false; });
    Stopwatch waited;
    std::string &answer = finished.output;
    while (writing || (!over && !answer.ends_with('\n'))) {
      context.run_one_for(std::chrono::milliseconds(100));
      if (waited.seconds() > seconds)
        dismiss();
    }
    if (answer.ends_with('\n'))
      return std::exchange(answer, "");
    Finished last = TRY(result());
    return failed(Path(program).filename().string() + " ended (" +
                  (waited.seconds() > seconds ? "timed out" : last.status.text()) +
                  "): " + abbreviate(last.errors, 2000));
  }

  ~Child() override {
    if (!process)
      return;
    dismiss();
    reap();
  }

private:
  void listen(const Launch &launch) {
    bool echoed = launch.streams == Streams::Echoed;
    out.into = &finished.output;
    err.into = echoed ? &finished.output : &finished.errors;
    out.limit = err.limit = launch.limits.outputBytes;
    out.echo = echoed ? stdout : nullptr;
    err.echo = echoed ? stderr : nullptr;
    out.start();
    if (err.stream.is_open())
      err.start();
    asio::async_read(control, asio::buffer(&report, sizeof report), [this](error_code why, size_t) {
      reported = !why;
      over = true;
    });
    interrupt.assign(::fcntl(interruptDescriptor(), F_DUPFD_CLOEXEC, 0));
    interrupt.async_wait(Stream::wait_read, [this](error_code) { dismiss(); });
  }

  void dismiss() { ::shutdown(control.native_handle(), SHUT_WR); }

  void reap() {
    error_code ignored;
    if (process)
      process->wait(ignored);
    process.reset();
  }

  Expected<Finished> result() {
    finished.seconds = running.seconds();
    reap();
    context.poll();
    out.finish();
    if (err.stream.is_open())
      err.finish();
    TRY(checkInterrupt());
    if (!reported)
      return failed("cannot run " + program + ": " +
                    abbreviate(StringRef(finished.output + finished.errors).trim(), 500));
    finished.peakBytes = report.peakBytes;
    switch (report.cause) {
    case warden::Cause::NotStarted:
      return unavailable("cannot run " + program + ": " + std::strerror(report.status));
    case warden::Cause::Ended:
      finished.status = WIFSIGNALED(report.status)
                            ? ExitStatus{Ending::Signalled, WTERMSIG(report.status)}
                            : ExitStatus{Ending::Exited, WEXITSTATUS(report.status)};
      break;
    case warden::Cause::TimeLimit:
      finished.status.ending = Ending::TimedOut;
      break;
    case warden::Cause::MemoryLimit:
      finished.status.ending = Ending::OutOfMemory;
      break;
    case warden::Cause::Dismissed:
      finished.status.ending = Ending::Cancelled;
    }
    return std::move(finished);
  }

  asio::io_context context;
  Socket input{context};
  Socket control{context};
  Stream interrupt{context};
  Drain out{context};
  Drain err{context};
  std::optional<boost::process::v2::process> process;
  std::string program;
  Stopwatch running;
  warden::Report report;
  Finished finished;
  bool reported = false;
  bool over = false;
};

} // namespace

Expected<Finished> runProcess(const Launch &launch) {
  Child child;
  TRY(child.start(launch, Input::None));
  return child.wait(launch.stop);
}

Expected<std::unique_ptr<Conversation>> Conversation::start(const Launch &launch) {
  Launch unhurried = launch;
  unhurried.limits.seconds = 1e9;
  unhurried.limits.outputBytes = 1 << 30;
  unhurried.streams = Streams::Separate;
  auto child = std::make_unique<Child>();
  TRY(child->start(unhurried, Input::Questions));
  return child;
}

} // namespace gpurepro
