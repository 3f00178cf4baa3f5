// Real CMake projects, built by the real compilers, whose cases must outlive them.
#include "tests/support/cases.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

struct Build {
  const char *name;
  bool cuda;
  const char *generator;
};

void PrintTo(const Build &build, std::ostream *out) { *out << build.name; }

class Project : public CaseTest, public ::testing::WithParamInterface<Build> {
protected:
  const char *toolchain() const { return GetParam().cuda ? "cuda@12.6" : "rocm@5.2"; }

  /// Returns the build's log.
  std::string build(const Strings &launcher = {}) {
    bool cuda = GetParam().cuda;
    std::string kernel = cuda ? "kernel.cu" : "kernel.cpp", language = cuda ? "CUDA" : "CXX";
    write("my project/CMakeLists.txt",
          "cmake_minimum_required(VERSION 3.25)\nproject(demo " + language +
              ")\n"
              "add_library(demo OBJECT \"gpu code/" +
              kernel + "\" other/" + kernel +
              ")\n"
              "target_include_directories(demo PRIVATE \"my include\" "
              "${CMAKE_BINARY_DIR}/generated)\n"
              "target_compile_definitions(demo PRIVATE [[LABEL=\"a b\"]] \"COUNT=(1+1)\")\n"
              "file(WRITE ${CMAKE_BINARY_DIR}/generated/config.h \"#define WIDTH 4\\n\")\n");
    write("my project/other/" + kernel, "int other() { return 1; }\n");
    write("my project/unused.h", "never_included\n");
    write("my project/my include/lib/outer.h",
          "#include \"../../shared/inner.h\"\n#include <config.h>\n#include <cstddef>\n");
    write("my project/shared/inner.h",
          cuda
              ? "struct Key { int id; char kind; __host__ __device__ Key() : id(1), kind(2) {} };\n"
                "struct Entry { [[no_unique_address]] Key key; char flags; };\n"
                "__device__ inline void work(Entry *e) { e->flags = 1; }\n"
              : "#include <hip/hip_runtime.h>\nusing Entry = unsigned __int128;\n"
                "__device__ inline void work(Entry *e) { e[0] %= e[1]; }\n");
    write("my project/gpu code/" + kernel,
          "#include <lib/outer.h>\nstatic_assert(sizeof LABEL == WIDTH && COUNT == 2, \"flags\");\n"
          "__global__ void kernel(Entry *e) { work(e); }\n");
    Strings configure = {"cmake",
                         "-S",
                         "my project",
                         "-B",
                         "my build",
                         "-G",
                         GetParam().generator,

                         "-DCMAKE_" + language + "_COMPILER_FORCED=1"};
    if (cuda)
      configure.insert(configure.end(),
                       {"-DCMAKE_CUDA_COMPILER=" + rootOf(toolchain()) + "/bin/nvcc",
                        "-DCMAKE_CUDA_ARCHITECTURES=80", "-DCMAKE_CUDA_FLAGS=-std=c++20"});
    else
      configure.insert(configure.end(),
                       {"-DCMAKE_CXX_COMPILER=hipcc", "-DCMAKE_CXX_FLAGS=--offload-arch=gfx90a"});
    if (!launcher.empty())
      configure.push_back("-DCMAKE_" + language +
                          "_COMPILER_LAUNCHER=" + llvm::join(launcher, ";"));
    Ran configured = run(configure, {"HIP_PLATFORM=amd"});
    EXPECT_EQ(configured.status, 0) << configured.out << configured.err;
    Ran built = run({"sh", "-c", "cmake --build 'my build' -j2 2>&1"}, {"HIP_PLATFORM=amd"});
    EXPECT_NE(built.status, 0);
    return built.out;
  }

  void expectToOutliveTheProject(const Path &folder) {
    removeTree(path("my project"));
    removeTree(path("my build"));
    json::Value result = line({"replay", folder, "--no-cache", "--toolchain", toolchain()});
    EXPECT_EQ(at(result, "origin"), "exact");
    EXPECT_EQ(at(result, "stage"), GetParam().cuda ? "cicc" : "llvm-codegen");
    EXPECT_THAT(textUnder(folder / "input"), Not(HasSubstr("never_included")));
  }
};

TEST_P(Project, ItsCaseReproducesAfterItIsDeleted) {
  write("build.log", build());
  // Moved, so that the log's paths must be mapped.
  std::filesystem::rename(path("my project"), path("moved"));
  json::Value made = line({"reconstruct", "build.log", "--source-dir", "moved", "--build-dir",
                           "my build", "--toolchain", toolchain()});
  removeTree(path("moved"));
  expectToOutliveTheProject(at(made, "case"));
}

TEST_P(Project, CaptureAsItsLauncherSavesTheOneFailure) {
  build({gpureproProgram(), "capture", "-o", path("cases"), "--"});
  std::vector<Path> cases = listFolder(path("cases"));
  ASSERT_EQ(cases.size(), 1U);
  expectToOutliveTheProject(cases[0]);
}

INSTANTIATE_TEST_SUITE_P(CMake, Project,
                         ::testing::Values(Build{"NvccNinja", true, "Ninja"},
                                           Build{"NvccMake", true, "Unix Makefiles"},
                                           Build{"HipccNinja", false, "Ninja"},
                                           Build{"HipccMake", false, "Unix Makefiles"}),
                         [](const auto &info) { return info.param.name; });

} // namespace
} // namespace gpurepro::test
