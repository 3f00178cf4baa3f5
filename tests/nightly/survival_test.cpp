// However a run ends, the history holds whole nights, and the regression is still reported.
#include "backends/support/clock.h"
#include "backends/support/parallel.h"
#include "reproducer/nightly/database.h"
#include "reproducer/nightly/history_file.h"
#include "tests/nightly/job_support.h"

#include <random>

namespace gpurepro::test {
namespace {

using ::testing::HasSubstr;

class NightlySurvival : public NightlyJob {
protected:
  /// A green night is in the history, and the next one has a regression to find.
  void SetUp() override {
    NightlyJob::SetUp();
    saveTensorFlowCase();
    std::string rows = std::string(cases) + kernels;
    configure("'cuda@12.9'", rows);
    ASSERT_EQ(night(), "exit 0:");
    configure("'cuda@12.9', 'cuda@13.0'", rows);
    ASSERT_EQ(run({"cp", "-a", "job", "start"}).status, 0);
  }

  void startOver() const {
    removeTree(path("job"));
    ASSERT_EQ(run({"cp", "-a", "start", "job"}).status, 0);
  }

  /// True when the run that was disturbed had got its night into the history.
  bool expectRecovery() {
    // The next run must find the files as they were left, so a copy is checked.
    removeTree(path("left"));
    run({"cp", "-a", "job", "left"});
    EXPECT_EQ(must(must(nightly::Database::open(path("left/history.db")))
                       .number("SELECT integrity_check = 'ok' FROM pragma_integrity_check")),
              1);
    nightly::History history = must(nightly::loadHistory(path("left/history.db")));
    bool recorded = history.nights.size() == 2;
    EXPECT_EQ(history.cells.size(), recorded ? 10 : 5);
    if (recorded) {
      EXPECT_THAT(read("job/report/summary.md"), HasSubstr("repro.zip"));
    }
    EXPECT_EQ(night(), recorded ? "exit 0: 1 known" : "exit 1: 1 new");
    EXPECT_EQ(globPaths(path("job/report/failures/*/*/repro.zip")).size(), 1);
    return recorded;
  }

  void runUnder(Strings wrapper, const Strings &options = {}) {
    llvm::append_range(wrapper, command(options));
    disturbed = run(wrapper);
  }

  Ran disturbed;
};

TEST_F(NightlySurvival, KilledAtRandomMoments) {
  Stopwatch whole;
  night();
  std::uniform_real_distribution<> moment(0.001, whole.seconds());
  std::mt19937 random(::testing::UnitTest::GetInstance()->random_seed());
  for (int round = 0; round < 4; ++round) {
    startOver();
    runUnder({"timeout", "--foreground", "--signal=KILL", std::to_string(moment(random))});
    expectRecovery();
  }
}

TEST_F(NightlySurvival, KilledInsideTheCommit) {
  // SQLite syncs the journal, its folder, the journal again and the database.
  for (int sync = 1; sync <= 4; ++sync) {
    startOver();
    runUnder({"strace", "-o", "/dev/null", "-e", "trace=fsync,fdatasync", "-e",
              "inject=fsync,fdatasync:signal=KILL:when=" + std::to_string(sync)});
    EXPECT_EQ(disturbed.status, 137) << disturbed.err;
    EXPECT_TRUE(isFile(path("job/history.db-journal")));
    EXPECT_FALSE(expectRecovery());
  }
}

TEST_F(NightlySurvival, RunTwiceAtOnce) {
  std::array<int, 2> statuses = {};
  must(forEachIndex(2, 2, [&](size_t index) {
    statuses[index] = run(command()).status;
    return Error::success();
  }));
  EXPECT_THAT(statuses, ::testing::UnorderedElementsAre(0, 1));
  EXPECT_EQ(must(nightly::loadHistory(path("job/history.db"))).nights.size(), 3);
  EXPECT_EQ(night(), "exit 0: 1 known");
}

TEST_F(NightlySurvival, OnAFullDisk) {
  // Runs the job on a small disk with $1 KiB free, and keeps what it left there.
  Path script = write("on-small-disk", R"(
    mount -t tmpfs -o size=4m none job && cp -a start/. job || exit 99
    head -c "$1"k /dev/zero >job/room
    cat /dev/zero >job/filler 2>/dev/null
    rm job/room
    shift
    "$@"
    status=$?
    rm job/filler
    cp -a job after
    exit $status)");
  std::set<int> statuses;
  for (int room : {0, 16, 64, 96, 1024}) {
    startOver();
    runUnder({"unshare", "--map-root-user", "--mount", "sh", script, std::to_string(room)});
    statuses.insert(disturbed.status);
    if (disturbed.status != 1) {
      EXPECT_THAT(disturbed.err, HasSubstr("free some disk space")) << room;
    }
    removeTree(path("job"));
    std::filesystem::rename(path("after"), path("job"));
    expectRecovery();
  }
  EXPECT_THAT(statuses, ::testing::ElementsAre(1, 2));
}

} // namespace
} // namespace gpurepro::test
