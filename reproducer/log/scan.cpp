#include "reproducer/log/scan.h"

#include "backends/drivers/language.h"
#include "backends/support/regex.h"
#include "reproducer/log/follower.h"
#include "reproducer/log/input.h"
#include "reproducer/log/wrappers/wrappers.h"

#include <future>

namespace gpurepro {
namespace {

class Scanner : public TextSink {
public:
  explicit Scanner(Commands commands) : commands(commands) {}

  void begin(StringRef member) override {
    cutter = {};
    follower.emplace(tally, commands, member);
  }
  void write(StringRef text) override {
    constexpr size_t openingBytes = 256 << 10;
    opening += text.take_front(openingBytes - opening.size());
    while (!text.empty())
      if (std::unique_ptr<Block> block = cutter.fill(text))
        start(std::move(block));
  }
  void end() override {
    MarkedBlock last = prepare(cutter.finish());
    while (!preparing.empty())
      followOldest();
    follower->add(std::move(last));
    follower->finish();
  }

  ScanResult finish() {
    ScanResult result = tally.finish();
    result.opening = std::move(opening);
    return result;
  }

private:
  static MarkedBlock prepare(std::unique_ptr<Block> block) {
    unwrap(*block);
    return markLines(std::move(block));
  }
  /// Blocks are prepared side by side, which is most of the work, and followed in order.
  void start(std::unique_ptr<Block> block) {
    constexpr size_t mostAtOnce = 12;
    preparing.push_back(std::async(std::launch::async, prepare, std::move(block)));
    if (preparing.size() == mostAtOnce)
      followOldest();
  }
  void followOldest() {
    follower->add(preparing.front().get());
    preparing.pop_front();
  }

  const Commands commands;
  Tally tally;
  std::string opening;
  BlockCutter cutter;
  std::deque<std::future<MarkedBlock>> preparing;
  std::optional<Follower> follower;
};

} // namespace

Expected<ScanResult> scanLog(const Path &path, Commands commands) {
  Scanner scanner(commands);
  TRY(readLog(path, scanner));
  ScanResult result = scanner.finish();
  // "No GPU toolchain failure" would be a wrong answer about a file that is not a log.
  static const LazyRE2 database = {
      R"re(^(?:\x{feff})?\s*\[\s*\{\s*"(?:directory|file|command|arguments|output)"\s*:)re"};
  if (occurs(result.opening, *database))
    return badInput(path.string() + " is a compilation database, not a build log",
                    "name the log, and give the database's folder as --build-dir");
  if (result.failures.empty() && result.otherFailures.empty() && languageOfFile(path.string()))
    return badInput(path.string() + " is a source file, not a build log",
                    "compile it under `gpurepro capture --`, or name the log");
  return result;
}

ScanResult scanText(StringRef text, Commands commands) {
  Scanner scanner(commands);
  scanner.begin("");
  scanner.write(text);
  scanner.end();
  return scanner.finish();
}

} // namespace gpurepro
