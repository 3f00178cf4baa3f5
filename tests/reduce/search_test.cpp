// The search, with a user's script as its test.
#include "tests/reduce/reduce_support.h"

#include <random>

namespace gpurepro::test {
namespace {

using testing::HasSubstr;

class SearchTest : public ReduceTest {
protected:
  void useScript(const std::string &body) {
    script = write("test.sh", "#!/bin/sh\n" + body + "\n");
    std::filesystem::permissions(*script, std::filesystem::perms::owner_all);
  }

  static Job numberedLines(unsigned count) {
    std::string text;
    for (unsigned line = 0; line < count; ++line)
      text += "line" + std::to_string(line) + "\n";
    return jobOf({"opt input.txt"}, "input.txt", {{"input.txt", text}});
  }

  Expected<Reduced> attempt(ReduceRequest request) {
    Session session(settings);
    request.testScript = script;
    return reduce(session, request);
  }

  std::optional<Path> script;
};

TEST_F(SearchTest, KeepsExactlyTheLinesThatTheScriptNeeds) {
  std::mt19937 random(7);
  for (int round = 0; round < 4; ++round) {
    std::set<unsigned> needed;
    while (needed.size() < 1 + random() % 4)
      needed.insert(random() % 100);
    std::string script = "true", expected;
    for (unsigned line : needed) {
      script += " && grep -qx line" + std::to_string(line) + " input.txt";
      expected += "line" + std::to_string(line) + "\n";
    }
    useScript(script);
    EXPECT_EQ(textOf(must(attempt({numberedLines(100)})).job), expected);
  }
}

TEST_F(SearchTest, TheResultDoesNotDependOnTheThreads) {
  // Any three of these will do, so edits that succeed apart fail together, and order decides.
  useScript("[ \"$(grep -c '[37]$' input.txt)\" -ge 3 ]");
  std::set<std::string> results;
  for (unsigned jobs : {1, 2, 7}) {
    settings.jobs = jobs;
    results.insert(textOf(must(attempt({numberedLines(80)})).job));
  }
  ASSERT_EQ(results.size(), 1U);
  EXPECT_EQ(splitLines(*results.begin()).size(), 3U);
}

TEST_F(SearchTest, TestsGrowWithTheLogarithmOfTheInput) {
  useScript("grep -qx line77 input.txt");
  settings.jobs = 1;
  size_t small = must(attempt({numberedLines(100)})).tests;
  EXPECT_LT(must(attempt({numberedLines(10'000)})).tests, 3 * small);
}

TEST_F(SearchTest, SavesEachStepAndResumesFromAny) {
  useScript("grep -qx line5 input.txt && grep -qx line50 input.txt");
  std::vector<Job> saved;
  ReduceRequest request = {numberedLines(64)};
  request.save = [&](const Job &job) {
    saved.push_back(job);
    return Error::success();
  };
  Job result = must(attempt(request)).job;
  ASSERT_GT(saved.size(), 2U);
  EXPECT_EQ(saved.back(), result);
  EXPECT_EQ(must(attempt({saved[1]})).job, result);
}

TEST_F(SearchTest, SaysWhenTheBudgetRanOut) {
  useScript("grep -qx line5 input.txt");
  Reduced result = must(attempt({.job = numberedLines(64), .seconds = 0}));
  EXPECT_FALSE(result.finished);
  EXPECT_EQ(result.job, numberedLines(64));
}

TEST_F(SearchTest, RefusesAScriptThatRejectsTheInput) {
  useScript("false");
  Problem problem = toProblem(attempt({numberedLines(4)}).takeError());
  EXPECT_EQ(problem.kind, ProblemKind::BadInput);
  EXPECT_THAT(problem.cause, HasSubstr("rejects the unreduced input"));
}

TEST_F(SearchTest, AScriptGetsTheEditsOfCudaToo) {
  useScript("grep -q 'needle' a.cu");
  Job job = jobOf({"nvcc -c a.cu"}, "a.cu", {{"a.cu", R"(
    namespace hay { template <class T> struct Stack { T needle; T straw[4]; }; }
    __global__ void search(hay::Stack<float> *stack) { stack->straw[threadIdx.x] = 0; })"}});
  Job result = must(attempt({.job = job, .bad = realToolchain("cuda@13.0", needsOf(job))})).job;
  EXPECT_EQ(result.commands, job.commands);
  EXPECT_THAT(textOf(result), HasSubstr("needle;"));
  EXPECT_LE(countTokens(result), 8U) << textOf(result);
}

} // namespace
} // namespace gpurepro::test
