#include "reproducer/steps/reduce/ir/llvm_reduce.h"

#include "backends/support/regex.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"

#include <fcntl.h>
#include <future>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

namespace gpurepro::reducer {
namespace {

// llvm-reduce runs in a sandbox with no compiler. Its test script only writes the candidate's file
// name to one pipe, and reads our verdict from another.
constexpr StringRef testScript = "#!/bin/sh\n"
                                 "echo \"$1\" > questions\n"
                                 "read verdict < verdicts\n"
                                 "exit \"$verdict\"\n";

/// Opens a new FIFO read-write, so that firstCut does not block and reads never see end of file.
Expected<int> openPipe(const Path &path) {
  int descriptor =
      ::mkfifo(path.c_str(), 0600) == 0 ? ::open(path.c_str(), O_RDWR | O_CLOEXEC) : -1;
  if (descriptor < 0)
    return failed("cannot make the pipe " + path.string() + ": " + std::strerror(errno));
  return descriptor;
}

/// The next candidate's file name, or "" if none arrives within a few milliseconds.
std::string nextQuestion(int questions) {
  constexpr int patienceMilliseconds = 5;
  pollfd ready = {questions, POLLIN, 0};
  std::array<char, PIPE_BUF> line;
  ssize_t length =
      ::poll(&ready, 1, patienceMilliseconds) > 0 ? ::read(questions, line.data(), line.size()) : 0;
  return StringRef(line.data(), std::max<ssize_t>(length, 0)).trim().str();
}

/// Removes comments: they name a temporary file, so equal modules would compare unequal.
std::string withoutComments(std::string module) {
  static const LazyRE2 comment = {
      R"((?m)\A(?:;.*\n|source_filename.*\n|\n)+|^; .*\n| +; preds = .*| +; No predecessors!)"};
  RE2::GlobalReplace(&module, *comment, "");
  return module;
}

size_t countWords(const Job &job) {
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(sourceText(job), words);
  return words.size();
}

} // namespace

Error runLlvmReduce(Reduction &reduction, Search &search) {
  const Toolchain &toolchain = reduction.request.bad;
  if (!toolchain.has(Role::LlvmReduce) || reduction.outOfTime())
    return Error::success();
  const Job start = search.best();
  ScratchFolder scratch = TRY(ScratchFolder::create());
  const Path &folder = scratch.path();
  std::string input = "input" + Path(start.source).extension().string();
  bool isText = input.ends_with(".ll");
  TRY(writeFiles(folder, {{input, sourceText(start)}, {"test", testScript.str()}}));
  ::chmod((folder / "test").c_str(), 0700);
  int questions = TRY(openPipe(folder / "questions"));
  llvm::scope_exit closeQuestions([&] { ::close(questions); });
  int verdicts = TRY(openPipe(folder / "verdicts"));
  llvm::scope_exit closeVerdicts([&] { ::close(verdicts); });

  std::stop_source stop;
  // A crash of llvm-reduce is ignored, since every accepted candidate is already saved.
  std::future<void> running = std::async(std::launch::async, [&] {
    llvm::consumeError(
        runProcess({.argv = {toolchain.parts.at(Role::LlvmReduce), "--test=./test", input},
                    .folder = folder,
                    .limits = {.seconds = 1e9, .memoryBytes = reduction.session.limits.memoryBytes},
                    .sandbox = Sandbox{reduction.session.isolation, toolchain.folders()},
                    .stop = stop.get_token()})
            .takeError());
  });
  llvm::scope_exit dismiss([&] { stop.request_stop(); });
  for (bool isFirst = true;
       running.wait_for(std::chrono::seconds(0)) != std::future_status::ready;) {
    if (reduction.outOfTime())
      return Error::success();
    Path name = Path(nextQuestion(questions)).filename();
    if (name.empty())
      continue;
    std::string module = TRY(readFile(folder / name));
    Job job = withText(start, start.source, isText ? withoutComments(module) : module);
    // Skip candidates that are no smaller: most only swap an operand for a constant.
    bool gains = std::exchange(isFirst, false) || !isText || job == search.best() ||
                 countWords(job) < countWords(search.best());
    bool holds = gains && TRY(search.fails(job)) && TRY(search.accept(job));
    if (::write(verdicts, holds ? "0\n" : "1\n", 2) < 0)
      return failed(std::string("cannot answer llvm-reduce: ") + std::strerror(errno));
  }
  return checkInterrupt();
}

} // namespace gpurepro::reducer
