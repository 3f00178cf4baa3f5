// The whole job, stopped at each of its stages by Ctrl-C, SIGKILL or a full disk.
#include "backends/support/clock.h"
#include "reproducer/case/storage.h"
#include "tests/support/cases.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

#include <csignal>
#include <thread>

namespace gpurepro::test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using namespace std::chrono_literals;

enum class Example { Kernel, Source };

void PrintTo(Example example, std::ostream *out) {
  *out << (example == Example::Kernel ? "Kernel" : "Source");
}

class Survival : public CaseTest, public ::testing::WithParamInterface<Example> {
protected:
  void SetUp() override {
    bool source = GetParam() == Example::Source;
    if (source) {
      write("a.cu",
            "struct Unused { int a; };\nint twice(int n) { return 2 * n; }\n"
            "int speed(cudaDeviceProp p) { int khz = p.clockRate; return twice(khz) + 1; }\n");
      write("build.log", "FAILED: a.ptx\nnvcc -arch=sm_80 -DA -ptx a.cu -o a.ptx\n"
                         "a.cu(3): error: class \"cudaDeviceProp\" has no member \"clockRate\"\n");
    }
    args = {source ? path("build.log") : sourcePath("examples/tensorflow-fatbinary.log"),
            "--source-dir",
            path(),
            "-o",
            path("out"),
            "--offline"};
    // The test's own cache lets it tell its processes from others', and starts with no outcome.
    for (const char *name : {"cuda@12.9", "cuda@13.0"}) {
      llvm::append_values(args, "--toolchain", name);
      ASSERT_EQ(gpurepro({"toolchains", "add", rootOf(name)}, {ownCache}).status, 0);
    }
    undisturbed = resultOf(line(args, 0, {ownCache}));
  }

  static std::string resultOf(const json::Value &result) {
    return at(result, "boundaries") + at(result, "workarounds") + at(result, "culprits") +
           at(result, "reduction_finished") + (isFile(at(result, "bundle")) ? " bundled" : "");
  }

  void startOver() const {
    removeTree(path("out"));
    removeTree(path("cache/gpurepro/outcomes"));
  }

  std::optional<Case> stored() const {
    std::vector<Path> folders = globPaths(path("out/*/case.json"));
    return folders.empty()
               ? std::nullopt
               : llvm::expectedToStdOptional(loadCase(folders[0], Isolation::Namespaces));
  }

  /// The command lines of those that have our cache in theirs, or in their environment.
  Strings processes() const {
    Strings found;
    for (const Path &file : globPaths("/proc/[0-9]*/{environ,cmdline}"))
      if (auto text = llvm::MemoryBuffer::getFileAsStream(file.string());
          text && (*text)->getBuffer().contains(path("cache").string()))
        found.push_back(file);
    return found;
  }

  /// Not through runProcess, whose warden would clear up after it. Gives the exit status.
  int stopWhen(const Strings &words, int signal, llvm::function_ref<bool()> isDue) const {
    Strings argv = {"env", ownCache, gpureproProgram()};
    llvm::append_range(argv, words);
    llvm::sys::ProcessInfo child = llvm::sys::ExecuteNoWait(
        "/usr/bin/env", llvm::to_vector_of<StringRef>(argv), std::nullopt, {{""}, {""}, {""}});
    llvm::sys::ProcessInfo ended;
    while (!isDue() && !(ended = llvm::sys::Wait(child, 0)).Pid)
      std::this_thread::sleep_for(1ms);
    if (!ended.Pid) {
      ::kill(child.Pid, signal);
      ended = llvm::sys::Wait(child, std::nullopt);
    }
    for (Stopwatch waited; !processes().empty() && waited.seconds() < 10;)
      std::this_thread::sleep_for(10ms);
    EXPECT_THAT(processes(), IsEmpty());
    return ended.ReturnCode;
  }

  std::optional<Case> expectWholeOrNone() const {
    std::optional<Case> left = stored();
    EXPECT_EQ(left.has_value(), !globPaths(path("out/*/case.json")).empty());
    return left;
  }

  static bool isBisected(const std::optional<Case> &left) {
    return left && left->bisection && !left->bisection->stoppedEarly;
  }

  /// No two runs of a compiler take the same time.
  void expectSameBisection(const Bisection &earlier) const {
    EXPECT_EQ(stored().value().bisection.value().timeline[0].seconds, earlier.timeline[0].seconds);
  }

  /// The same command keeps what was left, and finishes.
  void expectRecovery() const {
    std::optional<Case> left = expectWholeOrNone();
    EXPECT_EQ(resultOf(line(args, 0, {ownCache})), undisturbed);
    EXPECT_THAT(globPaths(path("out/*/*.{partial,next}")), IsEmpty());
    if (isBisected(left) && !left->explanation)
      expectSameBisection(*left->bisection);
  }

  const std::string ownCache = "XDG_CACHE_HOME=" + path("cache").string();
  Strings args;
  std::string undisturbed;
};

TEST_P(Survival, ASignalAtEachStage) {
  using Reached = bool (*)(const std::optional<Case> &);
  const std::vector<std::pair<std::string, Reached>> stages = {
      {"reconstruct", [](const std::optional<Case> &) { return true; }},
      {"bisect", [](const std::optional<Case> &now) { return now && now->reproduction; }},
      {"reduce", isBisected},
      {"mid-reduce", [](const std::optional<Case> &now) { return now && now->reduction; }},
      {"explain",
       [](const std::optional<Case> &now) {
         return now && now->reduction && now->reduction->finished &&
                (!now->isolated || now->isolated->finished);
       }},
      {"report", [](const std::optional<Case> &now) { return now && now->explanation; }}};
  for (int signal : {SIGINT, SIGKILL}) {
    startOver();
    std::optional<Bisection> first;
    for (const auto &[stage, reached] : stages) {
      SCOPED_TRACE(stage + ", " + ::strsignal(signal));
      // It is stopped while it has a child in the sandbox, and the next run goes on from there.
      int status =
          stopWhen(args, signal, [&] { return reached(stored()) && processes().size() > 2; });
      if (signal == SIGINT) {
        EXPECT_THAT(status, ::testing::AnyOf(128 + SIGINT, 0));
      }
      std::optional<Case> left = expectWholeOrNone();
      if (left && left->report && left->explanation)
        break;
      if (first)
        expectSameBisection(*first);
      else if (isBisected(left))
        first = left->bisection;
    }
    EXPECT_TRUE(first);
    expectRecovery();
  }
}

INSTANTIATE_TEST_SUITE_P(Of, Survival, ::testing::Values(Example::Kernel, Example::Source));

class KernelSurvival : public Survival {};

TEST_P(KernelSurvival, KilledBeforeEachRename) {
  int kills = 0;
  for (;; ++kills) {
    SCOPED_TRACE(kills);
    startOver();
    Strings argv = {"strace",
                    "-o",
                    "/dev/null",
                    "-e",
                    "trace=/^rename",
                    "-e",
                    "inject=/^rename:signal=KILL:when=" + std::to_string(kills + 1),
                    gpureproProgram(),
                    "--no-cache"};
    llvm::append_range(argv, args);
    if (run(argv, {ownCache, "ASAN_OPTIONS=detect_leaks=0"}).status != 128 + SIGKILL)
      break;
    expectRecovery();
  }
  EXPECT_GT(kills, 10);
}

TEST_P(Survival, OnAFullDisk) {
  // Runs the job with $2 KiB free in the folder $1, and keeps what it left there.
  Path script = write("on-small-disk", R"(
    folder=$1 room=$2
    shift 2
    mkdir -p "$folder" && rm -rf kept && cp -a "$folder" kept
    mount -t tmpfs -o size=$((room + $(du -sk kept | cut -f1) + 4))k none "$folder" || exit 99
    cp -a kept/. "$folder"
    "$@"
    status=$?
    rm -r kept && cp -a "$folder" kept
    exit $status)");
  std::map<std::string, std::vector<int>> rooms = {{"out", {0, 8, 16, 24, 32, 40, 48, 56, 1024}},
                                                   {"cache", {0, 16, 256, 65536}}};
  if (GetParam() == Example::Source)
    rooms = {{"out", {16, 24, 32, 8192}}, {"cache", {512, 1024, 1280, 1536, 2560, 65536}}};
  for (const auto &[folder, sizes] : rooms) {
    std::set<int> statuses;
    startOver();
    for (int room : sizes) {
      SCOPED_TRACE(folder + ", " + std::to_string(room) + " KiB");
      Strings argv = {"unshare", "--map-root-user",    "--mount",         "sh",    script,
                      folder,    std::to_string(room), gpureproProgram(), "--json"};
      llvm::append_range(argv, args);
      Ran ran = run(argv, {ownCache});
      statuses.insert(ran.status);
      removeTree(path(folder));
      std::filesystem::rename(path("kept"), path(folder));
      if (ran.status == 0)
        EXPECT_EQ(resultOf(ran.lines().at(0)), undisturbed);
      else
        EXPECT_THAT(ran.err, HasSubstr("free some disk space")) << ran.out;
      // The source's job is slow, so each of its runs goes on from the last.
      if (GetParam() == Example::Kernel) {
        expectRecovery();
        startOver();
      }
    }
    EXPECT_THAT(statuses, ::testing::ElementsAre(0, 1));
  }
}

TEST_P(KernelSurvival, AStoppedDownloadIsNoToolchain) {
  Strings job = {args[0],     "-o",          path("out"), "--toolchain",
                 "cuda@12.8", "--toolchain", "cuda@13.0"};
  startOver();
  Path fetched = path("cache/gpurepro/toolchains");
  for (auto [signal, sign] :
       {std::pair(SIGINT, "conda-packages/{,*/*/*/*/}cuda-nvcc-tools*"),
        std::pair(SIGKILL, "conda-packages/{,*/*/*/*/}cuda-nvcc-tools*/bin/*"),
        std::pair(SIGKILL, "toolchains/cuda-12.8*/lib")}) {
    SCOPED_TRACE(sign);
    EXPECT_NE(
        stopWhen(job, signal, [&] { return !globPaths(path("cache/gpurepro") / sign).empty(); }),
        0);
    EXPECT_THAT(gpurepro({"toolchains", "list"}, {ownCache}).out,
                ::testing::Not(HasSubstr(fetched)));
  }
  EXPECT_THAT(at(line(job, 0, {ownCache}), "boundaries.0.good"), HasSubstr("cuda@12.8"));
}

INSTANTIATE_TEST_SUITE_P(Of, KernelSurvival, ::testing::Values(Example::Kernel));

} // namespace
} // namespace gpurepro::test
