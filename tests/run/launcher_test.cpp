// `gpurepro run` and both launchers, on the stand-in drivers of tests/programs/driver.
#include "tests/kernels/catalog_support.h"
#include "tests/programs/driver/device.h"

namespace gpurepro::test {
namespace {

using namespace stand_in;
using ::testing::HasSubstr;
using ::testing::Not;

class Launcher : public FolderTest {
protected:
  Ran onStandIn(const Strings &args) const { return gpurepro(args, {drivers}); }

  /// `less_ui64_i1` on one of a stand-in's devices.
  json::Value runLess(const std::string &vendor, Device device, Strings more = {}) const {
    llvm::append_values(more, "--json", "--device", vendor + ":" + std::to_string(device));
    more.insert(more.begin(), {"run", "less_ui64_i1"});
    Ran ran = onStandIn(more);
    EXPECT_EQ(ran.status, device == Sound ? 0 : 1) << ran.err << ran.out;
    return ran.lines().at(0);
  }

  std::string cuda(StringRef release) const {
    return realToolchain(release, {Role::Nvcc, Role::CudaHeaders}).roots.at(0);
  }

  std::string drivers =
      "LD_LIBRARY_PATH=" +
      (gpureproProgram().parent_path().parent_path() / "stand-in-drivers").string();
};

class EitherLauncher : public Launcher, public ::testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(Vendors, EitherLauncher, ::testing::Values("cuda", "rocm"));

TEST_P(EitherLauncher, PassesOnASoundDevice) {
  EXPECT_EQ(at(runLess(GetParam(), Sound), "timeline.0.verdict"), "pass");
  write("dump.mlir", exampleDump());
  Ran dumped = onStandIn({"run", "dump.mlir", "--device", GetParam()});
  EXPECT_EQ(dumped.status, 0) << dumped.err << dumped.out;
  EXPECT_THAT(dumped.err, HasSubstr(GetParam() == "cuda" ? "sm_86" : "gfx90a:sramecc+:xnack-"));
}

TEST_P(EitherLauncher, TellsItsFailuresApart) {
  auto failure = [&](Device device, const Strings &more = {}) {
    json::Value line = runLess(GetParam(), device, more);
    EXPECT_EQ(at(line, "stage"), "launch");
    return at(line, "failure.kind") + ": " + at(line, "failure.message");
  };
  EXPECT_EQ(failure(SignedComparison), "runtime: wrong result");
  EXPECT_EQ(failure(Overrun), "runtime: write outside the result");
  EXPECT_EQ(failure(IllegalAddress),
            GetParam() == "cuda" ? "runtime: cuCtxSynchronize failed: CUDA_ERROR_ILLEGAL_ADDRESS"
                                 : "runtime: hipDeviceSynchronize failed: hipErrorIllegalAddress");
  EXPECT_EQ(failure(Crash), "crash: Segmentation fault");
  EXPECT_EQ(failure(Hang, {"--timeout", "2"}), "hang: timed out");
}

TEST_P(EitherLauncher, MissingDeviceIsUnavailable) {
  EXPECT_EQ(at(runLess(GetParam(), DeviceCount), "timeline.0.verdict"), "unavailable");
  // The real driver, or the lack of one; no machine has so many GPUs.
  Ran real = gpurepro({"run", "less_ui64_i1", "--device", GetParam() + ":999"});
  EXPECT_EQ(real.status, 1);
  EXPECT_THAT(real.out, ::testing::ContainsRegex("unavailable: no (NVIDIA|AMD) GPU 999: .+"));
}

TEST_P(EitherLauncher, PreparedFolderRunsWithoutGpureproAndIsReadBack) {
  bool nvidia = GetParam() == "cuda";
  Strings prepare = {"run", "less_ui64_i1", "--prepare", "away"};
  if (!nvidia)
    llvm::append_values(prepare, "--arch", "gfx90a");
  ASSERT_EQ(gpurepro(prepare).status, 0);
  EXPECT_EQ(gpurepro(prepare).status, 2);
  EXPECT_THAT(gpurepro({"run", "away"}).err, HasSubstr("holds no results"));
  Ran there = run({"sh", "away/run.sh", nvidia ? cuda("cuda@12.9") : "/usr"},
                  {drivers, "DEVICE=" + std::to_string(nvidia ? SignedComparison : Sound)});
  Ran back = gpurepro({"run", "away"});
  EXPECT_EQ(there.status, nvidia ? 1 : 0) << there.err << there.out;
  EXPECT_EQ(back.status, nvidia ? 1 : 0) << back.err;
  EXPECT_THAT(back.out, HasSubstr(nvidia ? "y = 9223372036854775808" : "the results are right"));
  write("away/outputs.bin", "short");
  EXPECT_EQ(gpurepro({"run", "away"}).status, 1);
}

TEST_F(Launcher, WrongResultIsBisectedReducedAndBundled) {
  write("dump.mlir", exampleDump());
  std::string device = "cuda:" + std::to_string(SignedFromCuda13);
  Ran found =
      onStandIn({"run", "dump.mlir", "--json", "--device", device, "--toolchain", "cuda@13.0"});
  std::string folder = at(found.lines().at(0), "case");

  Ran unasked = onStandIn({"replay", folder, "--toolchain", "cuda@13.0"});
  EXPECT_EQ(unasked.status, 1);
  EXPECT_THAT(unasked.out, HasSubstr("only when asked"));

  Ran whole = onStandIn({folder, "--json", "--device", device, "--toolchain", "cuda@12.9",
                         "--toolchain", "cuda@13.0"});
  ASSERT_EQ(whole.status, 0) << whole.err << whole.out;
  json::Value line = whole.lines().at(0);
  EXPECT_THAT(at(line, "boundaries.0.good"), HasSubstr("cuda@12.9"));
  EXPECT_THAT(at(line, "boundaries.0.bad"), HasSubstr("cuda@13.0"));
  // The stand-in computes `less` whatever the code says, so only the comparison is still right.
  EXPECT_THAT(read(at(line, "reduced")), ::testing::ContainsRegex("ult|predicate = 6"));

  ASSERT_EQ(run({"unzip", "-q", at(line, "bundle"), "-d", "bundle"}).status, 0);
  Strings environment = {drivers, "DEVICE=" + std::to_string(SignedFromCuda13)};
  EXPECT_EQ(run({"sh", "bundle/check.sh", cuda("cuda@13.0")}, environment).status, 1);
  EXPECT_EQ(run({"sh", "bundle/check.sh", cuda("cuda@12.9")}, environment).status, 0);
}

TEST_F(Launcher, ProgramIsJudgedByItsStatusAndOutput) {
  write("answer.h", "#define ANSWER 42\n");
  write("program.cu", "#include \"answer.h\"\nextern \"C\" int printf(const char *, ...);\n"
                      "int main() { printf(\"%d\\n\", ANSWER); return STATUS; }\n");
  auto judged = [&](const std::string &status, StringRef expected) {
    write("expected.txt", expected);
    return onStandIn(
        {"run", "program.cu", "--flag=-DSTATUS=" + status, "--expect", "expected.txt"});
  };
  Ran right = judged("0", "42\r\n");
  EXPECT_EQ(right.status, 0) << right.err << right.out;
  EXPECT_THAT(judged("0", "43\n").out, HasSubstr("line 1: got '42', expected '43'"));
  EXPECT_THAT(judged("3", "42\n").out, HasSubstr("the program failed (exit 3)"));

  write("expected.txt", "43\n");
  ASSERT_EQ(gpurepro({"run", "program.cu", "--flag=-DSTATUS=0", "--expect", "expected.txt",
                      "--prepare", "away"})
                .status,
            0);
  EXPECT_THAT(run({"sh", "away/run.sh", cuda("cuda@13.0")}).out, HasSubstr("wrong output"));
  EXPECT_THAT(gpurepro({"run", "away"}).out, HasSubstr("line 1: got '42', expected '43'"));
}

TEST_F(Launcher, AFullDiskLeavesNoHalfPreparedFolder) {
  must(makeFolder(path("away")));
  Ran ran = run({"unshare", "--map-root-user", "--mount", "sh", "-c",
                 "mount -t tmpfs -o size=64k none away && ! \"$@\" && ls -A away", "sh",
                 gpureproProgram(), "run", "less_ui64_i1", "--prepare", "away"});
  EXPECT_THAT(ran.err, HasSubstr("free some disk space"));
  EXPECT_EQ(ran.out, "");
}

TEST_F(Launcher, ReadsADumpAsItIsPasted) {
  write("DUMP.MLIR", "\xef\xbb\xbf" + replaced(exampleDump(), "  ^bb1:", "\r\n\u00a0 ^bb1:"));
  EXPECT_EQ(gpurepro({"run", "DUMP.MLIR", "--device", "cpu"}).status, 0);
}

TEST_F(Launcher, RefusesWhatItCannotRun) {
  write("notes.txt", "text\n");
  write("empty.mlir", "");
  for (const Strings &args : std::vector<Strings>{{"run", "notes.txt"},
                                                  {"run", "empty.mlir"},
                                                  {"run", "less_ui64_i1.mlir"},
                                                  {"run", "no_such_kernel"},
                                                  {"run", "less_ui64_i1", "--device", "tpu"},
                                                  {"run", "less_*", "--prepare", "away"}}) {
    Ran ran = gpurepro(args);
    EXPECT_EQ(ran.status, 2) << args[1];
    EXPECT_THAT(ran.err, Not(::testing::IsEmpty()));
  }
}

} // namespace
} // namespace gpurepro::test
