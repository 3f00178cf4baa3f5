#include "tests/reduce/reduce_support.h"

namespace gpurepro::test {

Job jobOf(const Strings &commands, const std::string &source, Files files) {
  Job job = {{}, source, std::move(files)};
  for (const std::string &line : commands) {
    Strings words = splitCommand(line);
    job.commands.push_back({parseEnum<Role>(words[0]).value(), {words.begin() + 1, words.end()}});
  }
  return job;
}

Files caseFile(const std::string &name, const std::string &source) {
  return {{source, must(readFile(sourcePath("tests/data/cases") / name / source))}};
}

namespace {

/// Some of the real crashes show in only half of their runs.
Outcome failingRun(Session &session, const Job &job, const Toolchain &toolchain) {
  Outcome outcome = must(replay(session, job, toolchain));
  for (int retries = 30; outcome.passed() && retries > 0; --retries)
    outcome = must(replay(session, job, toolchain));
  return outcome;
}

} // namespace

ReduceRequest ReduceTest::requestFor(const Job &job, StringRef bad, StringRef good) {
  Session session(settings);
  ReduceRequest request = {
      .job = job, .bad = realToolchain(bad, needsOf(job)), .limits = session.limits};
  if (!good.empty())
    request.good = realToolchain(good, needsOf(job));
  request.signature = diagnose(failingRun(session, job, request.bad)).root;
  return request;
}

Job ReduceTest::reduced(const ReduceRequest &request) {
  Session session(settings);
  Reduced result = must(reduce(session, request));
  EXPECT_TRUE(result.finished);
  Outcome onBad = failingRun(session, result.job, request.bad);
  EXPECT_EQ(judge(onBad, request.signature), Verdict::Reproduced) << onBad.output;
  if (request.good) {
    Outcome onGood = must(replay(session, result.job, *request.good));
    EXPECT_TRUE(onGood.passed()) << onGood.output;
  }
  return result.job;
}

} // namespace gpurepro::test
