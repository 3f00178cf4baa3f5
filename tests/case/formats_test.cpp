// What earlier releases stored opens whole.
#include "reproducer/case/storage.h"
#include "reproducer/case/zip.h"
#include "tests/support/cases.h"

namespace gpurepro::test {
namespace {

/// True when all that `old` says is in `now`.
bool holdsAllOf(const json::Value &now, const json::Value &old) {
  if (old.getAsArray() && now.getAsArray())
    return std::ranges::equal(*now.getAsArray(), *old.getAsArray(), holdsAllOf);
  if (!old.getAsObject() || !now.getAsObject())
    return printJson(now) == printJson(old);
  return llvm::all_of(*old.getAsObject(), [&](const auto &entry) {
    const json::Value *kept = now.getAsObject()->get(entry.first);
    return kept && holdsAllOf(*kept, entry.second);
  });
}

class Formats : public CaseTest {
protected:
  /// Two case folders, a nightly job's history and shard, and a prepared run, all from gpurepro
  /// 0.2.
  void unpackWorkspace() const {
    ASSERT_EQ(run({"tar", "-xf", sourcePath("tests/data/format-1/workspace.tar.xz")}).status, 0);
  }
};

TEST_F(Formats, ACaseFolderOfFormat1OpensWholeAndGoesOn) {
  unpackWorkspace();
  std::vector<Path> folders = listFolder(path("cases"));
  ASSERT_EQ(folders.size(), 2U);
  for (const Path &folder : folders) {
    Files stored = must(readFiles(folder));
    Files read = caseFiles(must(loadCase(folder, Isolation::Namespaces)));
    EXPECT_TRUE(
        holdsAllOf(must(json::parse(read["case.json"])), must(json::parse(stored["case.json"]))));
    json::Value replayed = line({"replay", folder});
    EXPECT_EQ(at(replayed, "bundle"), folder / "repro.zip");
    EXPECT_EQ(must(readFiles(folder))["issue.md"], stored["issue.md"]);
    json::Value finished = line({folder});
    EXPECT_EQ(at(finished, "boundaries"), at(replayed, "boundaries"));
    EXPECT_EQ(at(finished, "issue"), folder / "issue.md");
    EXPECT_EQ(at(finished, "reduction_finished"), "true");
  }
}

TEST_F(Formats, AHistoryAndAShardOfVersion1AreRead) {
  unpackWorkspace();
  for (const Strings &more : {Strings{"--run", "monday", "--merge"}, Strings()}) {
    Strings args = {"nightly", "nightly.toml", "--offline"};
    llvm::append_range(args, more);
    json::Value night = line(args);
    EXPECT_EQ(at(night, "new") + at(night, "lost") + at(night, "cells"), "[][]5");
    EXPECT_EQ(at(night, "night"), more.empty() ? "4" : "3");
    EXPECT_NE(at(night, "known.1"), "<absent>");
  }
}

TEST_F(Formats, APreparedRunOfVersion1RunsAndIsReadBack) {
  unpackWorkspace();
  Path drivers = gpureproProgram().parent_path().parent_path() / "stand-in-drivers";
  Ran there =
      run({"sh", "prepared/run.sh", rootOf("cuda@12.9")}, {"LD_LIBRARY_PATH=" + drivers.string()});
  EXPECT_EQ(there.status, 0) << there.out << there.err;
  EXPECT_THAT(gpurepro({"run", "prepared"}).out, ::testing::HasSubstr("the results are right"));
}

TEST_F(Formats, ABundleOfFormat1OpensWholeAndGoesOn) {
  for (const char *name : {"kernel.zip", "source.zip"}) {
    Path bundle = sourcePath("tests/data/format-1") / name;
    Files stored = must(readZip(bundle));
    Files read = caseFiles(must(loadCase(bundle, Isolation::Namespaces)));
    EXPECT_TRUE(
        holdsAllOf(must(json::parse(read["case.json"])), must(json::parse(stored["case.json"]))));
    for (const auto &[file, contents] : stored)
      if (file.starts_with("input/") || file.starts_with("reduced/") ||
          file.starts_with("stage/")) {
        EXPECT_EQ(read[file], contents);
      }
    EXPECT_EQ(at(line({"replay", bundle}), "reproduced"), "true");
  }
}

} // namespace
} // namespace gpurepro::test
