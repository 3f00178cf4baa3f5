// The habits of real builds: toolkit libraries, subfolders, installed packages, host compilers,
// links.
#include "tests/support/cases.h"

namespace gpurepro::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class RealBuilds : public CaseTest {
protected:
  /// Runs `commands` in `folder` with CUDA 13.0 on PATH, and keeps the output as `build.log`.
  void build(const std::string &folder, const std::string &commands) const {
    Ran ran = run({"sh", "-c", "cd " + folder + " && exec 2>&1 && PS4= && set -ex && " + commands},
                  {"PATH=" + rootOf("cuda@13.0") + "/bin:" + environmentValue("PATH")});
    ASSERT_NE(ran.status, 0);
    write("build.log", ran.out);
  }

  static Strings across(Strings args) {
    llvm::append_values(args, "--toolchain", "cuda@12.9", "--toolchain", "cuda@13.0");
    return args;
  }

  void expectBundleTells(const json::Value &result) const {
    unzip(result);
    EXPECT_THAT(at(result, "boundaries.0.good"), HasSubstr("cuda@12.9"));
    EXPECT_EQ(run({"sh", "bundle/check.sh", at(result, "timeline.0.roots.0")}).status, 0);
    EXPECT_EQ(run({"sh", "bundle/check.sh", at(result, "timeline.1.roots.0")}).status, 1);
  }

  const std::string usesClockRate = "int speed(cudaDeviceProp p) { return p.clockRate; }\n";
  const std::string clockRateError =
      "a.cu(2): error: class \"cudaDeviceProp\" has no member \"clockRate\"\n";
};

TEST_F(RealBuilds, LibraryHeadersAreFetchedForEachRelease) {
  write("a.cu", "#include <cufft.h>\ncufftResult old() { return CUFFT_LICENSE_ERROR; }\n");
  write("build.log", "nvcc -arch=sm_80 -c a.cu -o a.o\na.cu(2): error: identifier "
                     "\"CUFFT_LICENSE_ERROR\" is undefined\n");
  json::Value result = line(across({"build.log"}));
  expectBundleTells(result);
  EXPECT_THAT(read(at(result, "issue")), HasSubstr("needs the headers of cuFFT (`libcufft-dev`)"));
}

TEST_F(RealBuilds, AMissingLibraryIsNoEvidenceAndAnAbsentOneIsBorrowed) {
  write("a.cu", "#include <nvFatbin.h>\n" + usesClockRate);
  write("build.log", "nvcc -arch=sm_80 -c a.cu -o a.o\n" + clockRateError);
  // A toolkit outside this cache counts as the user's own, and must stay as it is.
  Strings cache = {"XDG_CACHE_HOME=" + path("cache").string()};
  Strings args = {"bisect",      "build.log",        "--toolchain", rootOf("cuda@12.2"),
                  "--toolchain", rootOf("cuda@13.0")};
  Strings offline = args;
  offline.emplace_back("--offline");
  EXPECT_THAT(gpurepro(offline, cache).out, Not(HasSubstr("different")));
  Ran ran = gpurepro(args, cache);
  EXPECT_THAT(ran.out, HasSubstr("Broke after"));
  EXPECT_THAT(ran.out,
              HasSubstr("has no package of nvFatbin, so it ran with the headers of cuda@12.4"));
  EXPECT_THAT(globPaths(rootOf("cuda@12.2") + "/{library-headers,targets/*/include}/nvFatbin.h"),
              ::testing::IsEmpty());
}

TEST_F(RealBuilds, TheBuildsFolderIsWorkedOut) {
  write("project/common/util.h", "#define UNUSED 1\n");
  write("project/a.cu", "int other;\n");
  write("project/apps/cold/a.cu", "#include <util.h>\nint cold;\n");
  write("project/apps/warm/a.cu", "#include <util.h>\n" + usesClockRate);
  build("project/apps/warm", "nvcc -I../../common -arch=sm_80 -c a.cu -o a.o");
  json::Value result = line(across(
      {"reconstruct", "build.log", "--source-dir", "project", "--source-dir", "project/common"}));
  EXPECT_EQ(at(result, "origin"), "exact");
  EXPECT_THAT(textUnder(at(result, "case") + "/input"), HasSubstr("UNUSED"));
}

TEST_F(RealBuilds, AQuietCMakeBuildInASubfolderIsFound) {
  write("project/tool/a.cpp", "#include <cuda_runtime.h>\n" + usesClockRate);
  write("project/tool/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(t CXX)\nadd_library(t "
        "a.cpp)\ninclude_directories(" +
            must(realToolchain("cuda@13.0", {Role::CudaHeaders}).part(Role::CudaHeaders)).string() +
            ")\n");
  build("project/tool", "CXX=g++ cmake -G 'Unix Makefiles' -B out && make -C out");
  EXPECT_EQ(at(line(across({"reconstruct", "build.log", "--source-dir", "project"})), "origin"),
            "exact");
}

TEST_F(RealBuilds, ACompileErrorInACommandThatAlsoLinksHasABoundary) {
  write("a.cu", "int fromLibrary();\n" + usesClockRate + "int main() { return fromLibrary(); }\n");
  build(".", "nvcc a.cu -lmine -o app");
  EXPECT_THAT(at(line(across({"bisect", "build.log"})), "boundaries.0.good"),
              HasSubstr("cuda@12.9"));
}

TEST_F(RealBuilds, OnlyAnInstalledPackagesHeadersAreReadUnasked) {
  write("project/a.cu", "#include <lib.h>\n" + usesClockRate);
  write("env/conda-meta/history", "");
  for (std::string folder :
       {"venv/site-packages/torch/include", "env/include", "private/include"}) {
    write(folder + "/lib.h", "");
    write("build.log",
          "nvcc -I" + path(folder).string() + " -arch=sm_80 -c a.cu -o a.o\n" + clockRateError);
    Ran ran = gpurepro(
        across({"reconstruct", "build.log", "--source-dir", "project", "--build-dir", "project"}));
    EXPECT_THAT(ran.out, HasSubstr(folder.starts_with("private")
                                       ? "add --source-dir " + path(folder).string()
                                       : "from the exact input"));
  }
}

TEST_F(RealBuilds, ARefusedGccIsSearchedOnBothAxes) {
  write("build.log", "/usr/local/cuda-12.4/bin/nvcc -arch=sm_80 -c a.cu -o a.o\n"
                     "/usr/local/cuda-12.4/include/crt/host_config.h:143:2: error: #error -- "
                     "unsupported GNU version! gcc versions later "
                     "than 13 are not supported! The nvcc flag '-allow-unsupported-compiler' can "
                     "be used to override this version check; "
                     "however, using an unsupported host compiler may cause compilation failure or "
                     "incorrect run time execution. Use at your own risk.\n");
  for (const char *name : {"gcc@13", "gcc@14"})
    realToolchain(name, {Role::HostCompiler});
  json::Value result = line({"build.log", "--offline"});
  EXPECT_EQ(at(result, "reproduced_on"), "cuda@12.4.131+gcc@14");
  EXPECT_EQ(at(result, "boundaries.0.good"), "cuda@12.8.93+gcc@14");
  EXPECT_EQ(at(result, "boundaries.1.good"), "cuda@12.4.131+gcc@13");
  unzip(result);
  Toolchain bad = realToolchain("cuda@12.4+gcc@14", {Role::Nvcc, Role::HostCompiler});
  EXPECT_EQ(run({"sh", "bundle/check.sh", bad.roots[0], bad.roots[1]}).status, 1);
  EXPECT_EQ(run({"sh", "bundle/check.sh", bad.roots[0]}).status, 0);
}

TEST_F(RealBuilds, ClangsBadPtxIsBisectedOverLlvm) {
  write("a.cu", "#include <cassert>\n__global__ void check(int *value) { assert(*value); }\n");
  write("build.log",
        "clang++-19 -g --cuda-path=/usr/local/cuda-12.4 --cuda-gpu-arch=sm_80 -c a.cu -o a.o\n"
        "ptxas /tmp/a-sm_80.s, line 421; fatal   : Parsing error near '.': syntax error\n");
  json::Value result = line({"bisect", "build.log", "--toolchain", "llvm@19+cuda@12.4",
                             "--toolchain", realToolchain("llvm@22", {Role::Clang}).roots[0]});
  EXPECT_THAT(at(result, "boundaries.0.good"), HasSubstr("llvm-22+cuda@12.4"));
}

TEST_F(RealBuilds, AHostErrorIsOursOnlyWhenTheToolkitDecidesIt) {
  std::string command =
      "g++ -I" +
      must(realToolchain("cuda@13.0", {Role::CudaHeaders}).part(Role::CudaHeaders)).string() +
      " -c a.cpp -o a.o";
  write("a.cpp", "#include <cuda_runtime.h>\n" + usesClockRate);
  build(".", command);
  json::Value result = line(across({"build.log"}));
  expectBundleTells(result);
  EXPECT_EQ(at(result, "nature"), "removal");

  write("a.cpp", "#include <cuda_runtime.h>\nint speed() { return typo; }\n");
  build(".", command);
  Ran ran = gpurepro(across({"build.log"}));
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.out, HasSubstr("not the GPU toolchain's"));
}

TEST_F(RealBuilds, ALinkIsRebuiltFromItsSourcesAndReducedAcrossThem) {
  write("fill.cu", "template <int N> __global__ void fill() {}\ntemplate __global__ void "
                   "fill<1>();\nint unusedOne;\n");
  write("main.cu", "template <int N> __global__ void fill();\nint unusedTwo;\nint main() { "
                   "fill<1><<<1, 1>>>(); }\n");
  build(".", "nvcc -c fill.cu -o fill.o && nvcc -c main.cu -o main.o && nvcc fill.o main.o -o app");
  json::Value result = line(across({"build.log"}));
  expectBundleTells(result);
  EXPECT_THAT(textUnder("bundle/reduced"), Not(HasSubstr("unused")));
}

TEST_F(RealBuilds, ADeviceLinkNamesTheSymbolThatWasMeant) {
  write("a.cu", "__device__ int pull(int);\n__global__ void k(int *v) { *v = pull(*v); }\n");
  write("b.cu", "__device__ int pull(long v) { return v; }\n");
  build(".", "nvcc -dc a.cu && nvcc -dc b.cu && nvcc -dlink a.o b.o -o link.o");
  Ran ran = gpurepro({"explain", "build.log", "--toolchain", "cuda@13.0"});
  EXPECT_THAT(ran.out, HasSubstr("asks for pull(int), and the objects have pull(long)"));
  EXPECT_THAT(globPaths(path("gpurepro-out/*/input/*.o")), ::testing::IsEmpty());
}

TEST_F(RealBuilds, ARemovedRuntimeFunctionInAnArchiveIsTheToolkits) {
  write("sync.c",
        "#include <cuda_runtime.h>\nint helper(void);\n"
        "int finish(void) { int *p = (void *)0; return cudaThreadSynchronize() + helper(); }\n");
  write("helper.c", "int helper(void) { return 0; }\n");
  write("main.c", "int finish(void);\nint main(void) { return finish(); }\n");
  std::string root = rootOf("cuda@13.0"),
              headers =
                  must(realToolchain("cuda@13.0", {Role::CudaHeaders}).part(Role::CudaHeaders));
  build(".", "gcc -w -I" + headers +
                 " -c sync.c -o sync.o && gcc -c helper.c -o helper.o && "
                 "gcc -c main.c -o main.o && ar rcs libown.a sync.o helper.o && gcc main.o "
                 "libown.a -o app -L" +
                 headers + "/../lib -L" + root + "/lib64 -lcudart_static");
  json::Value result = line(across({"bisect", "build.log"}));
  EXPECT_EQ(at(result, "origin"), "exact");
  EXPECT_THAT(at(result, "boundaries.0.good"), HasSubstr("cuda@12.9"));
}

TEST_F(RealBuilds, FindCudasFlagsAreReadFromItsScript) {
  std::string object = "CMakeFiles/t.dir/src/t_generated_a.cu.o";
  write("src/a.cu", "#ifdef WANTED\n" + usesClockRate + "#endif\n");
  write("build/" + object + ".Release.cmake",
        "set(source_file \"" + path("src/a.cu").string() +
            "\") # path\nset(format_flag \"-c\") # string\n"
            "set(CUDA_NVCC_FLAGS -arch=sm_80 ;; ) # list\nset(CUDA_NVCC_COMPILE_DEFINITIONS "
            "[==[A=1;WANTED]==]) # list (of defines)\n");
  write("build.log", "[ 50%] Building NVCC (Device) object " + object + "\n" + clockRateError +
                         "make: *** [CMakeFiles/t.dir/build.make:77: " + object + "] Error 1\n");
  EXPECT_EQ(at(line(across({"reconstruct", "build.log"})), "origin"), "exact");
}

TEST_F(RealBuilds, ARecipesShellLoopGivesEachFilesCommand) {
  write("a.cu", "#ifdef WANTED\n" + usesClockRate + "#endif\n");
  write("build.log", "for file in first.cu a.cu last.cu ; do\\\n\tnvcc -DWANTED -c $file -o "
                     "$file\".o\";\\\ndone\n" +
                         clockRateError);
  EXPECT_EQ(at(line(across({"reconstruct", "build.log"})), "origin"), "exact");
}

TEST_F(RealBuilds, EachDistinctErrorOfAFileIsListed) {
  write("a.cu", "int one() { return first; }\nint two() { return second; }\n");
  build(".", "nvcc -c a.cu");
  EXPECT_THAT(at(line({"scan", "build.log"}), "failures.0.other_errors.0"), HasSubstr("second"));
}

} // namespace
} // namespace gpurepro::test
