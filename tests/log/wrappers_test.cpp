#include "reproducer/log/scan.h"
#include "tests/log/wrapping.h"
#include "tests/support/harness.h"

#include <random>

namespace gpurepro::test {
namespace {

/// The forms that nothing has wrapped yet, look-alikes among them.
std::vector<Path> cleanLogs() {
  std::vector<Path> logs = globPaths(sourcePath("tests/data/forms/*-plain-*.log"));
  for (const char *name : {"bazel-sandboxdebug-tf-to-kernel-segv", "make-conda-hip-inline-asm"})
    logs.push_back(sourcePath("tests/data/forms") / (name + std::string(".log")));
  for (const Path &log : globPaths(sourcePath("tests/data/cases/*/build.log")))
    logs.push_back(log);
  return logs;
}

std::string verdictOn(StringRef text) {
  std::string verdict;
  for (const Failure &failure : scanText(text).failures)
    verdict += spell(failure.tool) + " " + spell(failure.signature.kind) + ": " +
               failure.signature.message + "\n";
  return verdict;
}

TEST(Wrappers, EachAloneChangesNothing) {
  for (const Path &log : cleanLogs()) {
    std::string clean = must(readFile(log));
    for (const Wrapping &wrapping : wrappings())
      EXPECT_EQ(verdictOn(wrapping.apply(clean)), verdictOn(clean))
          << log << " under " << wrapping.name;
  }
}

TEST(Wrappers, AnyStackChangesNothing) {
  std::vector<Path> logs = cleanLogs();
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): repeatable on purpose.
  for (int trial = 0; trial < 1000; ++trial) {
    const Path &log = logs[random() % logs.size()];
    std::string clean = must(readFile(log));
    std::string text = clean;
    std::string names;
    bool cut = false, overwritten = false;
    for (unsigned depth = 2 + random() % 3; depth > 0;) {
      const Wrapping &wrapping = wrappings()[random() % wrappings().size()];
      // Cutting what was cut or overwritten loses where the lines began, as flattening cuts does.
      if ((cut && wrapping.effect >= Effect::Breaks) ||
          (overwritten && wrapping.effect == Effect::Breaks))
        continue;
      cut |= wrapping.effect == Effect::Breaks;
      overwritten |= wrapping.effect == Effect::Overwrites;
      text = wrapping.apply(text);
      names += std::string(" ") + wrapping.name;
      --depth;
    }
    EXPECT_EQ(verdictOn(text), verdictOn(clean)) << log << " under" << names << ":\n" << text;
  }
}

TEST(Wrappers, AProgressBarInAFlattenedLogChangesNothing) {
  for (const Path &log : cleanLogs()) {
    std::string clean = must(readFile(log));
    for (const char *bar :
         {"fetching:  41%|####  | 4/9 [00:01<00:02]\r", "\r 41%|####  | 4/9 [00:01<00:02] ",
          "\rLoading the shards:   0%|  | 0/2 [00:00<?, ?it/s]"
          "\rLoading the shards: 100%|##| 2/2 [00:01<00:00,  1.38it/s] ",
          " tuning:   0%|  | 0/2 [00:00<?, ?it/s] tuning:  50%|# | 1/2 [00:01<00:01] "}) {
      std::string text;
      for (StringRef line : splitLines(clean))
        text += bar + line.str() + " ";
      EXPECT_EQ(verdictOn(text), verdictOn(clean)) << log << " with " << bar;
    }
  }
}

TEST(Wrappers, LineNumbersAreThoseOfTheFile) {
  for (const Wrapping &wrapping : wrappings()) {
    std::string text = wrapping.apply(
        must(readFile(sourcePath("tests/data/forms/ninja-plain-ccache-feature-needs-target.log"))));
    ScanResult result = scanText(text);
    ASSERT_EQ(result.failures.size(), 1U) << wrapping.name;
    size_t before = StringRef(text).take_front(text.find("ptxas /tmp")).count('\n');
    EXPECT_EQ(result.failures[0].line, before + 1) << wrapping.name;
  }
}

} // namespace
} // namespace gpurepro::test
