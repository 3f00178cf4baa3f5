#include "reproducer/steps/bisect/search.h"
#include "reproducer/symptoms/sample.h"
#include "tests/support/harness.h"

#include <random>

namespace gpurepro::test {
namespace {

/// A history as letters: `.` passes, `X` fails, `f` fails in a quarter of its runs, `d` fails
/// otherwise, `-` cannot be had. With seed 0, no release is installed.
class Simulation {
public:
  Simulation(std::string truth, size_t anchor, unsigned seed)
      : truth(std::move(truth)), random(seed) {
    history.resize(this->truth.size());
    history[anchor].verdict = Verdict::Reproduced;
    for (Probe &entry : history)
      entry.needsDownload = seed == 0 || random() % 2;
    for (std::vector<NextProbe> next; !(next = nextProbes(history, anchor, 4 - seed % 4)).empty();)
      for (NextProbe one : next)
        probe(one);
  }

  size_t downloads() const {
    return std::ranges::count_if(history,
                                 [](const Probe &one) { return one.verdict && !one.lost; });
  }

  std::string truth;
  History history;

private:
  Verdict runOnce(char release) {
    if (release == 'X' || (release == 'f' && random() % 4 == 0))
      return Verdict::Reproduced;
    return release == 'd' ? Verdict::Different : Verdict::Pass;
  }

  void probe(NextProbe next) {
    char release = truth[next.index];
    Probe &entry = history[next.index];
    if (release == '-') {
      entry = {.verdict = Verdict::Unavailable, .lost = true};
      return;
    }
    auto run = [&](unsigned) -> Expected<std::vector<Verdict>> {
      return std::vector{runOnce(release)};
    };
    Verdict verdict = must(repeatUntilTrusted(runOnce(release), {}, 1, [] { return true; }, run));
    entry.verdict = next.confirming ? combine(*entry.verdict, verdict) : verdict;
    entry.confirmed = next.confirming;
  }

  std::mt19937 random;
};

TEST(Search, APlainRegressionOverTenReleasesTakesAtMostSixDownloads) {
  for (size_t firstBad = 1; firstBad < 10; ++firstBad) {
    for (size_t anchor = firstBad; anchor < 10; ++anchor) {
      Simulation run(std::string(firstBad, '.') + std::string(10 - firstBad, 'X'), anchor, 0);
      std::vector<Edge> edges = edgesOf(run.history);
      ASSERT_EQ(edges.size(), 1U);
      EXPECT_EQ(edges[0].newer, firstBad);
      EXPECT_EQ(edges[0].older, firstBad - 1);
      EXPECT_LE(run.downloads(), 6U) << run.truth << " from " << anchor;
    }
  }
}

TEST(Search, FindsBothEndsOfAWindowAndTheFixNextToTheLog) {
  EXPECT_EQ(edgesOf(Simulation("....X....", 4, 0).history).size(), 2U);
  EXPECT_EQ(edgesOf(Simulation(".XXX......", 1, 0).history).size(), 2U);
  EXPECT_EQ(edgesOf(Simulation("XXXXX..XXX", 4, 0).history).front().newer, 5U);
}

TEST(Search, ReportsARangeWhereReleasesCannotTell) {
  std::vector<Edge> edges = edgesOf(Simulation("XXd-d..", 0, 0).history);
  ASSERT_EQ(edges.size(), 1U);
  EXPECT_EQ(edges[0].older, 1U);
  EXPECT_EQ(edges[0].newer, 5U);
}

TEST(Search, NoBoundaryIsFalseInRandomHistories) {
  std::mt19937 random(7);
  size_t boundaries = 0;
  for (unsigned round = 0; round < 2000; ++round) {
    std::string truth;
    for (size_t length = 2 + random() % 14; truth.size() < length;)
      truth.append(1 + random() % 3, "..XXfd-"[random() % 7]);
    size_t anchor = random() % truth.size();
    truth[anchor] = 'X';
    Simulation run(truth, anchor, round);
    for (Edge edge : edgesOf(run.history)) {
      ++boundaries;
      bool olderIsBad = isBad(*run.history[edge.older].verdict);
      ASSERT_EQ(truth[olderIsBad ? edge.newer : edge.older], '.') << truth << " from " << anchor;
      ASSERT_THAT(truth[olderIsBad ? edge.older : edge.newer], ::testing::AnyOf('X', 'f')) << truth;
      ASSERT_GE(truth.find_first_of(".Xf", edge.older + 1), edge.newer) << truth;
    }
    size_t newest = truth.find_last_not_of('-');
    ASSERT_TRUE(run.history[newest].verdict) << truth;
  }
  EXPECT_GT(boundaries, 1000U);
}

} // namespace
} // namespace gpurepro::test
