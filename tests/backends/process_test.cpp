#include "backends/process/sandbox.h"
#include "tests/support/harness.h"

#include <csignal>
#include <thread>

namespace gpurepro::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Confined : public FolderTest, public ::testing::WithParamInterface<Isolation> {
protected:
  void SetUp() override {
    if (GetParam() == Isolation::Namespaces && bestIsolation() != Isolation::Namespaces)
      GTEST_SKIP() << "namespaces are forbidden here";
    must(makeFolder(path("work")));
  }

  Finished shell(const std::string &script, Limits limits = {}) const {
    return must(runProcess({.argv = {"sh", "-c", script},
                            .folder = path("work"),
                            .limits = limits,
                            .sandbox = Sandbox{GetParam()}}));
  }
};

TEST_P(Confined, TellsASignalFromAnExitCode) {
  EXPECT_EQ(shell("exit 139").status, (ExitStatus{Ending::Exited, 139}));
  EXPECT_EQ(shell("exit 11").status, (ExitStatus{Ending::Exited, 11}));
  EXPECT_EQ(shell("kill -SEGV $$").status, (ExitStatus{Ending::Signalled, SIGSEGV}));
}

TEST_P(Confined, EndsTheWholeTreeAtTheTimeLimit) {
  Finished finished = shell("(sleep 0.6; echo late > late) & sleep 30", {.seconds = 0.2});
  EXPECT_EQ(finished.status.ending, Ending::TimedOut);
  std::this_thread::sleep_for(std::chrono::seconds(1));
  EXPECT_FALSE(isFile(path("work/late")));
}

TEST_P(Confined, StopsAProgramThatOutgrowsItsMemory) {
  Finished finished = shell("head -c 300M /dev/zero | { tail -c 299M; sleep 20; } | sleep 20",
                            {.memoryBytes = 50 << 20});
  EXPECT_EQ(finished.status.ending, Ending::OutOfMemory);
}

TEST_P(Confined, DropsOutputPastTheLimit) {
  Finished finished = shell("yes | head -c 1000000", {.outputBytes = 1000});
  EXPECT_TRUE(finished.status.ok());
  EXPECT_EQ(finished.output.size(), 1000U);
}

TEST_P(Confined, NeitherReadsNorWritesOutsideItsFolder) {
  if (!confinesFiles(GetParam()))
    GTEST_SKIP() << "this kernel has no Landlock";
  write("secret", "the-contents");
  Finished finished =
      shell("cat ../secret; echo x > " + path("marker").string() + "; echo x > own");
  EXPECT_THAT(finished.output, Not(HasSubstr("the-contents")));
  EXPECT_FALSE(isFile(path("marker")));
  EXPECT_TRUE(isFile(path("work/own")));
}

TEST_P(Confined, InheritsNoEnvironment) {
  ::setenv("GPUREPRO_TEST_TOKEN", "leaked", 1);
  EXPECT_THAT(shell("env").output, Not(HasSubstr("leaked")));
}

INSTANTIATE_TEST_SUITE_P(Process, Confined,
                         ::testing::Values(Isolation::Namespaces, Isolation::Landlock),
                         [](const auto &info) {
                           return info.param == Isolation::Namespaces ? "Namespaces" : "Landlock";
                         });

TEST(Process, AMissingProgramIsUnavailable) {
  Expected<Finished> finished = runProcess({.argv = {"/nonexistent/compiler"}});
  ASSERT_FALSE(finished);
  EXPECT_EQ(toProblem(finished.takeError()).kind, ProblemKind::Unavailable);
}

TEST(Process, LeaksNoDescriptorIntoAChild) {
  EXPECT_EQ(must(runProcess({.argv = {"sh", "-c", "ls /proc/$$/fd"}})).output, "0\n1\n2\n");
}

TEST(Process, StopsWhenAsked) {
  std::stop_source stop;
  stop.request_stop();
  EXPECT_EQ(must(runProcess({.argv = {"sleep", "30"}, .stop = stop.get_token()})).status.ending,
            Ending::Cancelled);
}

TEST(Conversation, AnswersUntilItsProgramDies) {
  auto echo = must(
      Conversation::start({.argv = {"sh", "-c", "read a; echo got $a; read b; echo oops >&2"}}));
  EXPECT_EQ(must(echo->ask("one", 30)), "got one\n");
  Expected<std::string> second = echo->ask("two", 30);
  ASSERT_FALSE(second);
  EXPECT_THAT(toProblem(second.takeError()).cause, HasSubstr("oops"));
}

} // namespace
} // namespace gpurepro::test
