// The bisection of a slow job, on a fake replay. bisect_test.cpp has one on real compilers.
#include "reproducer/steps/bisect/bisect.h"
#include "reproducer/steps/report/findings.h"
#include "tests/support/harness.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro::test {
namespace {

using ::testing::HasSubstr;

constexpr unsigned releases = 8;

class FakeSource : public ToolchainSource {
  std::vector<Toolchain> installed() override {
    std::vector<Toolchain> all;
    for (unsigned minor = 0; minor < releases; ++minor) {
      Release release = {Family::Cuda, llvm::VersionTuple(12, minor)};
      all.push_back({release.name(), {"/nonexistent"}, {release}, {{Role::Ptxas, "/bin/true"}}});
    }
    return all;
  }
};

/// A job's one file is its history: for each release, `p` passes, `r` fails and `d` fails
/// otherwise.
class SlowBisection : public ::testing::Test {
protected:
  static Job jobWith(const std::string &history) { return jobOf({Role::Ptxas}, "k.ptx", history); }

  Outcome fakeReplay(const Job &job, const Toolchain &toolchain) {
    char letter = job.files.at("k.ptx").at(toolchain.releases[0].version.getMinor().value_or(0));
    bool isOriginal = job == subject.job;
    originalRuns += isOriginal;
    Outcome outcome = {.seconds = isOriginal ? 60 : 0.1};
    if (letter != 'p')
      std::tie(outcome.status.code, outcome.output) =
          std::pair(1, letter == 'r' ? "ptxas fatal   : Broken\n" : "ptxas fatal   : Other\n");
    return outcome;
  }

  /// The timeline's first letters, in capitals for the original, and then its sentences.
  std::string bisected(const std::string &original, const std::string &reduced) {
    Session session({.all = true}, {std::make_shared<FakeSource>()},
                    std::bind_front(&SlowBisection::fakeReplay, this));
    subject = {.job = jobWith(original), .draft = jobWith(reduced + " ")};
    Toolchain newest = session.toolchains.installed().back();
    Outcome failure = fakeReplay(subject.smallestJob(), newest);
    subject.signature = diagnose(failure).root;
    subject.reproduction = sampleOf(failure, newest, subject.signature);
    must(bisect(session, subject, Scope::Search));
    std::string letters;
    for (const Sample &run : subject.bisection.value_or(Bisection()).timeline)
      letters += run.onReduced ? spell(run.verdict)[0] : llvm::toUpper(spell(run.verdict)[0]);
    return letters + " " +
           llvm::join(historySentences(subject.bisection.value_or(Bisection())), " ");
  }

  Case subject;
  unsigned originalRuns = 0;
};

TEST_F(SlowBisection, RunsTheOriginalOnlyAtTheBoundary) {
  EXPECT_THAT(bisected("ppprrrrr", "ppprrrrr"), HasSubstr("ppPRrrrR Broke after cuda@12.2 "));
  EXPECT_EQ(originalRuns, 3);
}

TEST_F(SlowBisection, GivesTheOriginalsBoundaryWhereTheReducedJobHasAnother) {
  for (const char *reduced : {"prrrrrrr", "pppppprr", "ppdddrrr"})
    EXPECT_THAT(
        bisected("ppprrrrr", reduced),
        ::testing::AllOf(HasSubstr("PPPRRRRR Broke after cuda@12.2 (good): cuda@12.3 is bad."),
                         HasSubstr("so the original was searched")))
        << reduced;
}

TEST_F(SlowBisection, DoesNotTakeTheReducedJobsWordThatNoReleasePasses) {
  EXPECT_THAT(bisected("ppprrrrr", "rrrrrrrr"), HasSubstr("PPPRRRRR Broke after cuda@12.2 "));
}

} // namespace
} // namespace gpurepro::test
