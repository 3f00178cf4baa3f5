// A crash with no message is identified by the file or case that crashed.
#include "reproducer/nightly/measure.h"
#include "tests/nightly/support.h"

#include "llvm/ADT/StringExtras.h"

#include <csignal>

namespace gpurepro::nightly {
namespace {

using namespace test;

std::string crashOf(const std::string &source, const std::string &folder = "") {
  return (folder.empty() ? "" : "cd " + folder + " && ") + "nvcc -arch=sm_80 -c " + source +
         " -o k.o\nSegmentation fault\nmake: *** [Makefile:9: k.o] Error 139\n";
}

/// "a.cu x2, b.cu x1".
std::string scanned(const std::string &log) {
  Strings failures;
  for (const Failure &failure : scanText(log).failures)
    failures.push_back(failure.source + " x" + std::to_string(failure.count));
  return llvm::join(failures, ", ");
}

Cell crashing(const std::string &name, CellKind kind) {
  Cell cell = cellOn("cuda@13.0", "A", name);
  cell.kind = kind;
  cell.evidence = Evidence{{Ending::Signalled, SIGSEGV}, Stage::Ptxas};
  return cell;
}

class NightlyBareCrash : public FolderTest {
protected:
  Results resultsOf(const std::string &log) {
    write("build.log", log);
    Results results;
    must(addLogFailures(config, results));
    return results;
  }

  /// Each cell's status and failure: "known 1, new 2".
  std::string night(Results results) {
    last = compare(history, config, std::move(results), 0);
    for (auto &[id, failure] : history.failures)
      failure.investigation.bundled = true;
    closeReported(history);
    Strings cells;
    for (const Finding &finding : last.findings)
      cells.push_back(spell(finding.status) + " " + std::to_string(finding.failure));
    llvm::sort(cells);
    return llvm::join(cells, ", ");
  }

  std::string night(const std::string &log) { return night(resultsOf(log)); }

  /// Makes the history what version 0.2.0 would have written: one failure, and no inputs.
  void downgrade() {
    for (auto [id, record] : std::exchange(history.cells, {})) {
      record.failure = record.seen = 1;
      history.cells[{StringRef(id.name).split('-').first.str(), id.arch, id.toolchain}] = record;
    }
    history.failures = {*history.failures.begin()};
    history.failures.at(1).evidence.input.reset();
  }

  Config config = {.folder = path(), .logs = {"build.log"}};
  History history;
  Night last;
};

TEST_F(NightlyBareCrash, ScanKeepsFilesApartAndFoldsRepeats) {
  EXPECT_EQ(scanned(crashOf("a/k.cu") + crashOf("b/k.cu") + crashOf("./b/k.cu")),
            "a/k.cu x1, b/k.cu x2");
  EXPECT_EQ(scanned(crashOf("k.cu", "/w/a") + crashOf("k.cu", "/w/b")), "k.cu x1, k.cu x1");
  EXPECT_EQ(scanned(crashOf("/w/a/k.cu") + crashOf("a/k.cu")), "/w/a/k.cu x2");
}

TEST_F(NightlyBareCrash, ScanFoldsARepeatThatShowsNoSource) {
  std::string died = "nvcc error   : 'ptxas' died due to signal 11 (Invalid memory reference)\n";
  std::string end = "make: *** [Makefile:9: all] Error 11\n";
  auto of = [&](const std::string &file) { return "nvcc -c " + file + "\n" + died + end; };
  EXPECT_EQ(scanned(of("a.cu") + died + end + of("b.cu")), "a.cu x2, b.cu x1");
  EXPECT_EQ(scanned(died + end + of("a.cu") + of("b.cu")), "a.cu x2, b.cu x1");
}

TEST_F(NightlyBareCrash, ASecondFileIsNewAndTriageGetsThatFile) {
  EXPECT_EQ(night(crashOf("a/k.cu")), "known 1");
  std::string both = crashOf("a/k.cu") + crashOf("b/k.cu");
  EXPECT_EQ(night(both), "known 1, new 2");
  ScanResult scan = scanText(both);
  for (const Finding &finding : last.findings)
    EXPECT_EQ(findLogFailure(scan, finding.cell)->source,
              finding.status == Status::New ? "b/k.cu" : "a/k.cu");
  EXPECT_EQ(night(crashOf("c/k.cu")), "new 3");
}

TEST_F(NightlyBareCrash, AChangedWorkspaceIsNotNew) {
  night(crashOf("/ci/build-41/sm_80/k.cu"));
  EXPECT_EQ(night(crashOf("sm_80/k.cu", "/ci/build-42")), "known 1");
  EXPECT_EQ(night(crashOf("/ci/build-43/sm_90/k.cu")), "new 2");
  night(crashOf("/monday/a/k.cu", "/monday/build"));
  EXPECT_EQ(night(crashOf("/tuesday/a/k.cu", "/tuesday/build")), "known 3");
  night(crashOf("/tmp/abc/op1/k.cu"));
  EXPECT_EQ(night(crashOf("/tmp/xyz/op1/k.cu") + crashOf("/tmp/xyz/op2/k.cu")), "known 4, new 5");
}

TEST_F(NightlyBareCrash, CasesAreSeparateAndKernelsAreOneGroup) {
  EXPECT_EQ(night({{crashing("a", CellKind::Case), crashing("b", CellKind::Case),
                    crashing("c", CellKind::Compile), crashing("d", CellKind::Compile)}}),
            "known 1, known 2, known 3, known 3");
}

TEST_F(NightlyBareCrash, AnOlderHistoryKeepsItsKnownFailures) {
  auto resultsWith = [&](const std::string &more) {
    Results results = resultsOf(crashOf("y.cu") + crashOf("z.cu") + more);
    for (const char *name : {"a", "b"})
      results.cells.push_back(crashing(name, CellKind::Case));
    return results;
  };
  night(resultsWith(""));
  downgrade();
  EXPECT_EQ(night(resultsWith(crashOf("first.cu"))), "known 1, known 1, known 1, known 1, new 2");
  EXPECT_EQ(night(resultsWith("")), "known 1, known 1, known 1, known 1");
}

} // namespace
} // namespace gpurepro::nightly
