#include "reproducer/log/scan.h"

#include "reproducer/log/follower.h"
#include "reproducer/log/input.h"
#include "reproducer/log/wrappers/wrappers.h"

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
    while (!text.empty())
      if (std::unique_ptr<Block> block = cutter.fill(text))
        follow(std::move(block));
  }
  void end() override {
    follow(cutter.finish());
    follower->finish();
  }

  Tally tally;

private:
  void follow(std::unique_ptr<Block> block) {
    unwrap(*block);
    follower->add(std::move(block));
  }

  const Commands commands;
  BlockCutter cutter;
  std::optional<Follower> follower;
};

} // namespace

Expected<ScanResult> scanLog(const Path &path, Commands commands) {
  Scanner scanner(commands);
  TRY(readLog(path, scanner));
  return scanner.tally.finish();
}

ScanResult scanText(StringRef text, Commands commands) {
  Scanner scanner(commands);
  scanner.begin("");
  scanner.write(text);
  scanner.end();
  return scanner.tally.finish();
}

} // namespace gpurepro
