#include "reproducer/log/compare.h"
#include "tests/support/harness.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;

struct Row {
  struct Wanted {
    Vendor vendor{};
    Strings tools;
    FailureKind kind{};
    std::string message;
    std::optional<std::string> source;
    std::optional<Strings> archs;
    bool command = false;

    static void fields(auto &self, auto field) {
      field("backend", self.vendor);
      field("tool", self.tools);
      field("kind", self.kind);
      field("message", self.message);
      field("source", self.source);
      field("archs", self.archs);
      field("command", self.command);
    }
  };
  std::string log;
  std::vector<Wanted> failures;

  static void fields(auto &self, auto field) {
    field("log", self.log);
    field("failures", self.failures);
  }
};

Path form(const std::string &name) { return sourcePath("tests/data/forms") / name; }

ScanResult scanPublic(const char *number) {
  return must(scanLog(globPaths(sharedPath("logs/public") / (number + std::string("_*"))).at(0),
                      Commands::List));
}

TEST(Scan, ReadsEveryForm) {
  std::string rows = must(readFile(form("expected.jsonl")));
  ASSERT_EQ(splitLines(rows).size(), 36U);
  for (StringRef line : splitLines(rows)) {
    Row row = must(parseJson<Row>(line));
    SCOPED_TRACE(row.log);
    std::vector<Failure> found = must(scanLog(form(row.log))).failures;
    ASSERT_EQ(found.size(), row.failures.size());
    for (auto [failure, wanted] : llvm::zip(found, row.failures)) {
      EXPECT_EQ(failure.vendor, wanted.vendor);
      EXPECT_THAT(wanted.tools, Contains(spell(failure.tool)));
      EXPECT_EQ(failure.signature.kind, wanted.kind);
      EXPECT_THAT(failure.message(), HasSubstr(wanted.message));
      EXPECT_THAT(failure.source, EndsWith(wanted.source.value_or("")));
      if (wanted.archs)
        EXPECT_THAT(failure.archs, testing::UnorderedElementsAreArray(*wanted.archs));
      else // The row allows none, but any that is reported must come from the log.
        for (const std::string &arch : failure.archs)
          EXPECT_THAT(must(readFile(form(row.log))), HasSubstr(arch));
      EXPECT_EQ(failure.command.has_value(), wanted.command);
    }
  }
}

TEST(Scan, FindsTheFailureOfEveryCase) {
  std::vector<Path> cases = listFolder(sourcePath("tests/data/cases"));
  ASSERT_GE(cases.size(), 17U);
  for (const Path &folder : cases) {
    SCOPED_TRACE(folder);
    json::Value wanted = must(parseJsonValue(must(readFile(folder / "expected.json"))));
    std::vector<Failure> found = must(scanLog(folder / "build.log")).failures;
    // The log of a hang shows only that the user gave up.
    ASSERT_EQ(found.size(), at(wanted, "kind") == "hang" ? 0U : 1U);
    for (const Failure &failure : found) {
      EXPECT_EQ(spell(failure.signature.kind), at(wanted, "kind"));
      EXPECT_THAT(failure.message(), HasSubstr(at(wanted, "message")));
      EXPECT_THAT(failure.source, EndsWith(at(wanted, "source")));
      if (failure.signature.stage)
        EXPECT_EQ(spell(*failure.signature.stage), at(wanted, "stage"));
    }
  }
}

TEST(ScanPublic, TensorFlowHasOneFailureWithAWholeDump) {
  SKIP_WITHOUT_SHARED();
  std::vector<Failure> found = scanPublic("000").failures;
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].tool, Tool::Fatbinary);
  EXPECT_EQ(found[0].driver, Tool::HloToKernel);
  EXPECT_EQ(found[0].message(), "Unknown option '-image'");
  EXPECT_EQ(found[0].kernel, "Less_GPU_DT_UINT64_DT_BOOL_kernel");
  EXPECT_EQ(found[0].count, 2U);
  ASSERT_EQ(found[0].dumps.size(), 1U);
  EXPECT_FALSE(found[0].dumps[0].cutOff);
  EXPECT_THAT(found[0].dumps[0].text, testing::Not(HasSubstr("\xc2\xa0")));
}

TEST(ScanPublic, FlattenedBuildsPassed) {
  SKIP_WITHOUT_SHARED();
  ScanResult rccl = scanPublic("001");
  EXPECT_TRUE(rccl.failures.empty() && rccl.otherFailures.empty());
  EXPECT_THAT(rccl.toolchains, ElementsAre("rocm@6.4.1", "llvm@19"));
  EXPECT_EQ(llvm::count_if(rccl.commands,
                           [](const LoggedCommand &it) {
                             return !it.source.empty() && it.archs.size() == 10;
                           }),
            225);
  ScanResult tvm = scanPublic("002");
  EXPECT_TRUE(tvm.failures.empty() && tvm.otherFailures.empty() && tvm.commands.empty());
  EXPECT_THAT(tvm.toolchains, testing::IsSupersetOf({"cuda@12.4.131", "gcc@11.4.1"}));
  EXPECT_THAT(tvm.archs, ElementsAre("sm_61", "sm_75", "sm_86", "sm_89", "sm_90", "sm_50"));
  EXPECT_EQ(tvm.gpuObjects, 2U);
}

TEST(ScanPublic, FailedTestsAreGroupedByCause) {
  SKIP_WITHOUT_SHARED();
  ScanResult result = scanPublic("003");
  EXPECT_TRUE(result.failures.empty());
  EXPECT_THAT(result.otherFailures.at(0).message, HasSubstr("No module named 'lit'"));
  EXPECT_EQ(result.otherFailures.at(0).count, 3138U);
}

/// `tool kind source: message` for each failure.
Strings summaryOf(StringRef log) {
  Strings lines;
  for (const Failure &failure : scanText(log).failures)
    lines.push_back(spell(failure.tool) + " " + spell(failure.signature.kind) + " " +
                    failure.source + ": " + failure.message());
  return lines;
}

TEST(Scan, ReadsOtherCombinations) {
  // Each example is a log, then a line `=> summary` for each failure, then a line `----`.
  std::string examples = must(readFile(sourcePath("tests/data/combinations.txt")));
  for (StringRef example : llvm::split(examples, "----\n")) {
    llvm::SmallVector<StringRef> parts;
    example.rtrim().split(parts, "\n=> ");
    EXPECT_EQ(summaryOf(parts[0]), Strings(parts.begin() + 1, parts.end())) << parts[0].str();
  }
}

TEST(Scan, BlamesAnLlvmErrorOnTheLibraryInPythonsFrames) {
  const std::string message = "Cannot select: intrinsic %llvm.nvvm.shfl.sync.bfly.i32";
  const std::string error = "LLVM ERROR: " + message + "\n";
  for (auto [file, tool] : {std::pair{"/v/triton/compiler/compiler.py", "triton"},
                            {"/v/triton/compiler.py", "triton"},
                            {"/src/python/triton/runtime/jit.py", "triton"},
                            {R"(C:\v\triton\backends\nvidia\compiler.py)", "triton"},
                            {"/v/jax/_src/compiler.py", "xla"},
                            {"/home/me/triton/build.py", "nvcc"}}) {
    std::string frame = "  File \"" + std::string(file) + "\", line 283 in compile\n";
    for (const std::string &log :
         {frame + error, error + "Fatal Python error: Aborted\n\nCurrent thread:\n" + frame})
      EXPECT_THAT(summaryOf(log), ElementsAre(tool + (" crash : " + message))) << log;
  }
}

TEST(Scan, FindsADiagnosticAnywhereInAVeryLongLine) {
  const std::string message = "no kernel image is available for execution on the device";
  for (size_t offset = 20000; offset < 22100; offset += 30) {
    std::string log = "plugin not found " + std::string(offset, 'x') + " " + message + " " +
                      std::string(20000, 'y');
    EXPECT_EQ(summaryOf(log), Strings{"cuda-runtime runtime : " + message}) << offset;
  }
}

TEST(Scan, LeavesAFolderInAnyQuotes) {
  for (std::string folder : {"'/a'", "`/a'", "\"/a\""}) {
    std::string log = "make: Entering directory " + folder + "\nnvcc -c a.cu\n" +
                      "make: Leaving directory " + folder + "\nnvcc -c b.cu\n";
    std::vector<LoggedCommand> commands = scanText(log, Commands::List).commands;
    EXPECT_EQ(commands.at(0).folder, "/a") << folder;
    EXPECT_EQ(commands.at(1).folder, "") << folder;
  }
}

TEST(Scan, ALanguageStartsNoCommandInAFlattenedLog) {
  EXPECT_THAT(summaryOf("FAILED: a.o hipcc -x c++ -O3 -c a.hip -o a.o LLVM ERROR: no libcall"),
              ElementsAre("hipcc crash a.hip: no libcall"));
}

TEST(Scan, NoticesACutDump) {
  Failure failure =
      must(scanLog(form("bazel-buildx-hlo-rocdl-bitcode-missing-cut.log"))).failures.at(0);
  EXPECT_TRUE(failure.dumps.at(0).cutOff);
  EXPECT_EQ(failure.kernel, "Cosh_GPU_DT_FLOAT_DT_FLOAT_kernel");
}

TEST(Scan, FindsAFailureWhereverBlocksAreCut) {
  std::string failing = must(readFile(form("bazel-plain-hlo-libdevice-fatbinary-image.log")));
  std::string whole = scanText(failing).failures.at(0).dumps.at(0).text;
  for (size_t filler = 370 << 10; filler < 390 << 10; filler += 1500) {
    std::string log;
    while (log.size() < filler)
      log += "[1 / 9] Compiling a/b.cc\n";
    std::vector<Failure> found = scanText(log + failing + log).failures;
    ASSERT_EQ(found.size(), 1U);
    EXPECT_EQ(found[0].dumps.at(0).text, whole);
    EXPECT_EQ(found[0].line, StringRef(log).count('\n') + 12);
  }
}

class ScanCommand : public FolderTest {
protected:
  json::Value scanWith(const std::string &script) {
    Ran ran = run({"sh", "-c", script},
                  {"G=" + gpureproProgram().string(),
                   "LOG=" + form("make-plain-repeated-unsupported-arch.log").string()});
    EXPECT_EQ(ran.status, 0) << ran.err;
    return ran.lines().at(0);
  }
};

TEST_F(ScanCommand, ReadsCompressedLogsAndUtf16) {
  for (const char *filter : {"cat", "gzip", "xz", "zstd", "iconv -f UTF-8 -t UTF-16"}) {
    json::Value line = scanWith(filter + std::string(" < $LOG | $G scan --json -"));
    EXPECT_EQ(at(line, "failures.0.count"), "8") << filter;
    EXPECT_EQ(at(line, "failures.0.line"), "10") << filter;
  }
}

TEST_F(ScanCommand, NamesTheMemberOfAZip) {
  json::Value line = scanWith("echo fine > 1.txt; cp $LOG 2.txt; cmake -E tar cf run.zip "
                              "--format=zip 1.txt 2.txt; $G scan --json run.zip");
  EXPECT_EQ(at(line, "failures.0.member"), "2.txt");
  EXPECT_EQ(at(line, "failures.0.line"), "10");
}

TEST_F(ScanCommand, RefusesWhatIsNoLog) {
  write("empty.log", "");
  run({"sh", "-c", "yes $(printf %0999d 0) | head -c 400000000 | zstd -q > bomb.zst"});
  for (const auto &[file, why] : {std::pair<std::string, std::string>{"empty.log", "is empty"},
                                  {"absent.log", "No such file"},
                                  {gpureproProgram(), "is not text"},
                                  {"bomb.zst", "unpacks to more than 256 MiB"}}) {
    Ran ran = gpurepro({"scan", file});
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.err, HasSubstr(why));
  }
}

TEST_F(ScanCommand, WritesACompilationDatabase) {
  json::Value line = scanWith("$G scan --json --commands --compile-commands db.json $LOG");
  EXPECT_EQ(at(line, "commands.7.archs.1"), "sm_86");
  json::Value database = must(parseJsonValue(read("db.json")));
  EXPECT_EQ(at(database, "7.directory"), "/home/user/src/radixwheel/gpu");
  EXPECT_EQ(at(database, "7.file"), "butterfly.cu");
}

TEST_F(ScanCommand, ReplacesADatabaseButNoLog) {
  const std::string log = "[1/2] nvcc -c a.cu\n";
  write("ninja.log", log);
  for (int round = 0; round < 2; ++round)
    EXPECT_EQ(gpurepro({"scan", "ninja.log", "--compile-commands", "db.json"}).status, 0);
  EXPECT_EQ(gpurepro({"scan", "ninja.log", "--compile-commands", "ninja.log"}).status, 2);
  EXPECT_EQ(read("ninja.log"), log);
}

TEST(CompareScans, ShowsWhatChanged) {
  Comparison changes = compareScans(scanText("/opt/cuda-13.0/bin/nvcc -O3 -arch=sm_70 -I/b -c a.cu "
                                             "-o a.o\nnvcc fatal   : No\nmake: *** [a.o] Error 1\n",
                                             Commands::List),
                                    scanText("/opt/cuda-12.4/bin/nvcc -O2 -arch=sm_70 -I/a -c a.cu "
                                             "-o a.o\nnvcc -G -arch=sm_90 -c b.cu\n",
                                             Commands::List));
  EXPECT_THAT(changes.toolchains.removed, ElementsAre("cuda@12.4"));
  EXPECT_THAT(changes.toolchains.added, ElementsAre("cuda@13.0"));
  EXPECT_THAT(changes.flags.removed, ElementsAre("-O2"));
  EXPECT_THAT(changes.flags.added, ElementsAre("-O3"));
  EXPECT_THAT(changes.archs.removed, IsEmpty());
}

} // namespace
} // namespace gpurepro::test
