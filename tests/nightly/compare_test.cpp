// What a night's results mean, and what is remembered of them.
#include "reproducer/nightly/confirm.h"
#include "reproducer/nightly/database.h"
#include "reproducer/nightly/history_file.h"
#include "reproducer/nightly/retention.h"
#include "tests/nightly/support.h"

#include "llvm/ADT/StringExtras.h"

#include <csignal>
#include <random>

namespace gpurepro::nightly {
namespace {

using namespace test;
using ::testing::HasSubstr;

Cell with(Cell cell, Result result) {
  cell.result = result;
  return cell;
}

Cell renamed(Cell cell, const std::string &toolchain) {
  cell.id.toolchain = toolchain;
  return cell;
}

/// Every night goes through the file.
class NightlyHistory : public FolderTest {
protected:
  enum class Reports { Written, Unwritten };

  /// The statuses, oldest toolchain first.
  std::string night(std::vector<Cell> cells, Reports reports = Reports::Written) {
    const History before = must(loadHistory(file));
    history = before;
    last = compare(history, config, {std::move(cells)}, 0);
    for (auto &[id, failure] : history.failures)
      failure.investigation.bundled |= reports == Reports::Written;
    forgetOldNights(history, last, config.keepNights);
    closeReported(history);
    must(saveHistory(file, before, history));
    Strings statuses;
    for (const Finding &finding : last.findings)
      statuses.push_back(spell(finding.status));
    return llvm::join(statuses, " ");
  }

  std::string refusal() const { return toProblem(loadHistory(file).takeError()).text(); }

  Path file = path("history.db");
  Config config;
  History history;
  Night last;
  Cell old = cellOn("cuda@12.9");
};

TEST_F(NightlyHistory, TheFirstNightIsTheBaseline) {
  EXPECT_EQ(night({}), "") << "a night that told nothing is not it";
  EXPECT_EQ(night({old, cellOn("cuda@13.0", "A")}), "pass known");
}

TEST_F(NightlyHistory, ACellIsNewThenKnownThenFixed) {
  night({old});
  EXPECT_EQ(night({cellOn("cuda@12.9", "A")}), "new");
  EXPECT_EQ(night({cellOn("cuda@12.9", "A")}), "known");
  EXPECT_EQ(night({cellOn("cuda@12.9", "B")}), "new") << "another Signature";
  EXPECT_EQ(night({old}), "fixed");
  EXPECT_EQ(night({old}), "pass");
  EXPECT_EQ(night({cellOn("cuda@12.9", "A")}, Reports::Unwritten), "new");
  EXPECT_FALSE(history.failures.at(last.findings[0].failure).investigation.bundled)
      << "a failure that comes back is bisected again";
}

TEST_F(NightlyHistory, PathsInAMessageDoNotMakeAnotherFailure) {
  night({cellOn("cuda@12.9", "Bad file /tmp/one/a.ptx")});
  EXPECT_EQ(night({cellOn("cuda@12.9", "Bad file /tmp/two/b.ptx")}), "known");
}

TEST_F(NightlyHistory, ACellStaysNewUntilItsReportIsWritten) {
  night({old});
  EXPECT_EQ(night({cellOn("cuda@12.9", "A")}, Reports::Unwritten), "new");
  EXPECT_EQ(night({cellOn("cuda@12.9", "A")}), "new");
  EXPECT_EQ(night({cellOn("cuda@12.9", "A")}), "known");
}

TEST_F(NightlyHistory, ANewToolchainIsJudgedByItsPredecessor) {
  night({old});
  EXPECT_EQ(night({cellOn("llvm@22", "A"), cellOn("cuda@13.1", "A"), cellOn("cuda@13.0", "A"), old,
                   cellOn("cuda@12.10"), cellOn("cuda@12.0", "A")}),
            "known pass pass new known known");
}

TEST_F(NightlyHistory, APredecessorMayHaveLeftTheConfiguration) {
  night({old});
  EXPECT_EQ(night({cellOn("cuda@13.0", "A")}), "new");
}

TEST_F(NightlyHistory, ANewRowOnOldToolchainsIsItsOwnBaseline) {
  night({old, cellOn("cuda@13.0")});
  EXPECT_EQ(night({cellOn("cuda@12.9", "", "added"), cellOn("cuda@13.0", "A", "added")}),
            "pass known");
}

TEST_F(NightlyHistory, ARowThatMissedAToolchainsFirstNightStillMeetsItAsNew) {
  night({old, cellOn("cuda@12.9", "", "late")});
  night({old, cellOn("cuda@13.0")});
  EXPECT_EQ(night({cellOn("cuda@12.9", "", "late"), cellOn("cuda@13.0", "A", "late")}), "pass new");
}

TEST_F(NightlyHistory, AToolchainIsKnownByItsContentsUnderAnyName) {
  night({old, renamed(cellOn("cuda@13.0", "A"), "./toolkit")});
  EXPECT_EQ(night({old, renamed(cellOn("cuda@13.0", "A"), "cuda@latest")}), "pass known");
  EXPECT_EQ(night({old, renamed(cellOn("cuda@13.1"), "cuda@latest")}), "pass fixed");
}

TEST_F(NightlyHistory, AnInconclusiveNightChangesNothing) {
  night({old});
  EXPECT_EQ(night({with(old, Result::Unavailable)}), "lost");
  EXPECT_EQ(last.missing.size(), 1);
  EXPECT_EQ(night({with(cellOn("cuda@12.9", "A"), Result::Flaky)}), "flaky");
  EXPECT_EQ(night({cellOn("cuda@12.9", "A")}), "new");
  EXPECT_EQ(night({with(old, Result::Unavailable)}), "lost");
  EXPECT_EQ(night({cellOn("cuda@12.9", "A")}), "known");
}

TEST_F(NightlyHistory, AnUnknownArchitectureIsAFailureOnlyAfterAReleaseThatKnewIt) {
  auto refused = [](const char *toolchain) {
    return with(cellOn(toolchain, "No such GPU"), Result::Refused);
  };
  EXPECT_EQ(night({refused("cuda@12.0"), old}), "skipped pass");
  EXPECT_EQ(night({refused("cuda@12.0"), old, refused("cuda@13.0")}), "skipped pass new");
}

TEST_F(NightlyHistory, AGpuOrAReleaseOfARangeThatHasGoneIsALoss) {
  config = {.toolchains = {"cuda@12.8.."}, .kernels = {"less_f32_i1"}};
  Cell launch = old;
  launch.kind = CellKind::Launch;
  launch.id.arch = "gpu:sm_86";
  night({old, launch, cellOn("cuda@13.0")});
  night({old});
  ASSERT_EQ(last.missing.size(), 2);
  EXPECT_EQ(last.missing[0].what + " " + last.missing[1].what, "GPU cuda@13.0");
}

TEST_F(NightlyHistory, RetentionBoundsTheFile) {
  config.keepNights = 5;
  uintmax_t early = 0;
  for (int number = 10; number < 70; ++number) {
    night({cellOn("cuda@13." + std::to_string(number),
                  std::string(2000, 'a' + number % 26) + std::to_string(number))});
    early = number == 25 ? std::filesystem::file_size(file) : early;
  }
  History kept = must(loadHistory(file));
  EXPECT_EQ(kept.nights.size(), 5);
  EXPECT_EQ(kept.cells.size(), 6);
  EXPECT_EQ(kept.failures.size(), 6);
  EXPECT_LE(std::filesystem::file_size(file), early + 8192);
}

TEST_F(NightlyHistory, WhatIsSavedIsWhatIsLoaded) {
  std::mt19937 random(8); // NOLINT(bugprone-random-generator-seed): the test is repeatable.
  for (int number = 0; number < 25; ++number) {
    std::vector<Cell> cells;
    for (const char *toolchain : {"cuda@12.9", "cuda@13.0", "llvm@22"})
      for (const char *name : {"a", "it's \"b\"", "é"})
        if (auto result = static_cast<Result>(random() % 6); result <= Result::Unavailable)
          cells.push_back(with(cellOn(toolchain,
                                      result == Result::Pass ? ""
                                      : random() % 2         ? "A"
                                                             : "B",
                                      name),
                               result));
    night(cells, random() % 2 ? Reports::Written : Reports::Unwritten);
    History loaded = must(loadHistory(file));
    ASSERT_TRUE(loaded.cells == history.cells);
    for (const auto &[id, failure] : history.failures)
      ASSERT_EQ(printJson(toJson(loaded.failures.at(id))), printJson(toJson(failure)));
  }
}

TEST_F(NightlyHistory, OtherFilesAreRefused) {
  night({old});
  must(must(Database::open(file)).run("PRAGMA user_version = 99"));
  EXPECT_THAT(refusal(), HasSubstr("schema version 99"));
  must(must(Database::open(file)).run("PRAGMA application_id = 0"));
  EXPECT_THAT(refusal(), HasSubstr("is not a gpurepro history"));
  write("history.db", std::string(4096, 'x'));
  EXPECT_THAT(refusal(), HasSubstr("not a database"));
}

/// `runs` has a letter for each: p passes, e gives an error, c crashes, t times out.
std::string confirmed(StringRef runs, const Expectation &expected = {}) {
  auto next = [&]() -> Expected<Outcome> {
    if (runs.empty())
      return failed("one run too many");
    char run = runs.front();
    runs = runs.drop_front();
    return Outcome{.status = run == 'c'   ? ExitStatus{Ending::Signalled, SIGSEGV}
                             : run == 't' ? ExitStatus{Ending::TimedOut}
                                          : ExitStatus{Ending::Exited, run == 'e'},
                   .output = run == 'e' ? "ptxas fatal   : A\n" : ""};
  };
  Cell cell;
  must(confirmResult(cell, must(next()), expected, next));
  return spell(cell.result) + (cell.reusable ? "" : ", again tomorrow") + runs.str();
}

TEST(NightlyConfirming, AFailureIsConfirmed) {
  EXPECT_EQ(confirmed("p"), "pass");
  EXPECT_EQ(confirmed("ee"), "fail");
  EXPECT_EQ(confirmed("cccc"), "fail");
  EXPECT_EQ(confirmed("ep"), "flaky, again tomorrow");
  EXPECT_EQ(confirmed("cccp"), "flaky, again tomorrow");
  EXPECT_EQ(confirmed("tt"), "fail, again tomorrow");
}

TEST(NightlyConfirming, AProgramThatCannotBeLoadedIsNoFailure) {
  Outcome broken = {.status = {.code = 127},
                    .output = "llc: error while loading shared libraries: libLLVM.so\n"};
  Cell cell;
  must(confirmResult(cell, broken, {}, [&] { return Expected<Outcome>(broken); }));
  EXPECT_EQ(spell(cell.result), "unavailable");
  EXPECT_FALSE(cell.reusable);
}

TEST(NightlyConfirming, OnePassDoesNotClearACrash) {
  Expectation crashed = {.failing = Signature{.kind = FailureKind::Crash}};
  EXPECT_EQ(confirmed("pppppc", crashed), "flaky, again tomorrow");
  EXPECT_EQ(confirmed(std::string(runsToTrustAPass, 'p'), crashed), "pass");
  EXPECT_EQ(confirmed("c", {.wasFlaky = true, .sameKey = true}), "flaky, again tomorrow");
}

} // namespace
} // namespace gpurepro::nightly
