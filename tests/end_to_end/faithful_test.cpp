// A replay compiles what the build compiled, and what is said of it was measured.
#include "tests/support/cases.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Faithful : public CaseTest {
protected:
  std::string nvcc() const { return rootOf("cuda@13.0") + "/bin/nvcc"; }

  /// Runs a command that fails, and writes its log.
  void build(const std::string &command, const Strings &prefix = {}) const {
    Strings argv = prefix;
    llvm::append_values(argv, "sh", "-c", command + " 2>&1");
    Ran ran = run(argv, {"HIP_PLATFORM=amd"});
    ASSERT_NE(ran.status, 0) << ran.out;
    write("build.log", command + "\n" + ran.out + "make: *** [Makefile:9: k.o] Error 1\n");
  }

  json::Value onCuda13(Strings args, int status = 0) const {
    llvm::append_values(args, "--toolchain", "cuda@13.0");
    return line(args, status);
  }
};

TEST_F(Faithful, AReductionWithNoGoodReleaseKeepsItsError) {
  write("k.cu",
        "__global__ void k(float2 *s, const float2 *v) { atomicAdd(s, v[threadIdx.x]); }\n");
  build(nvcc() + " -arch=sm_80 -c k.cu -o k.o");
  json::Value result = onCuda13({"build.log"});
  EXPECT_EQ(at(result, "affected") + at(result, "unaffected"), R"(["sm_80","sm_75"]["sm_90"])");
  EXPECT_EQ(run({nvcc(), "-arch=sm_90", "-c", at(result, "reduced")}).status, 0);
}

TEST_F(Faithful, AReductionWithNoControlAtAllKeepsTheReasonForItsError) {
  write("k.hip", "#include <hip/hip_runtime.h>\nint unused;\nvoid f(void **args) {\n"
                 "  hipLaunchKernel(1.5, dim3(1), dim3(1), args, 0, 0);\n}\n");
  build("hipcc --offload-arch=gfx90a -c k.hip -o k.o");
  std::string reduced = read(at(line({"build.log", "--toolchain", "rocm@5.2"}), "reduced"));
  EXPECT_THAT(reduced, AllOf(HasSubstr("hipLaunchKernel(1.5"), Not(HasSubstr("unused"))));
}

TEST_F(Faithful, PuttingPtxasOffIsNoWorkaround) {
  write("k.cu", "__global__ void k(float *v) { __shared__ float s[20000]; s[threadIdx.x] = v[0]; "
                "__syncthreads(); v[1] = s[5]; }\n");
  build(nvcc() + " '-gencode=arch=compute_80,code=[compute_80,sm_80]' -c k.cu -o k.o");
  json::Value result = onCuda13({"explain", at(onCuda13({"reconstruct", "build.log"}), "case")});
  EXPECT_THAT(at(result, "workarounds") + at(result, "unaffected"), Not(HasSubstr("compute_80")));
  EXPECT_THAT(at(result, "affected"), HasSubstr("sm_80"));
}

TEST_F(Faithful, AToolchainThatCrashesOnAnyInputReproducesNothing) {
  must(makeFolder(path("cut/bin")));
  must(writeScript(path("cut/bin/ptxas"),
                   "#!/bin/sh\n[ \"$1\" = --version ] && echo 'release 12.9, "
                   "V12.9.86' && exit\nkill -SEGV $$\n"));
  write("k.ptx", ".version 8.0\n.target sm_80\n");
  write("build.log", "ptxas -arch=sm_80 k.ptx -o k.cubin\nSegmentation fault\nmake: *** "
                     "[Makefile:9: k.cubin] Error 139\n");
  EXPECT_THAT(at(line({"reconstruct", "build.log", "--toolchain", "cut"}, 1), "missing"),
              HasSubstr("on an empty input too"));
}

TEST_F(Faithful, AChangedSystemHeaderIsNoticed) {
  write("third/acme/step.h", "#define STEP(v) atomicAdd(v, v[1])\n");
  write("k.cu", "#include <acme/step.h>\n__global__ void k(float2 *v) { STEP(v); }\n");
  write("k.hip", "#include <acme/step.h>\nvoid k(float *v) { STEP(v); }\n");
  const Strings view = {"bwrap",       "--dev-bind",        "/", "/", "--ro-bind",
                        path("third"), "/usr/local/include"};
  for (const auto &[command, toolchain] :
       {std::pair<std::string, std::string>(nvcc() + " -arch=sm_80 -c k.cu", "cuda@13.0"),
        {"clang++-22 -x hip --offload-arch=gfx90a -nogpuinc -nogpulib --cuda-device-only -S k.hip",
         "llvm@22"}}) {
    write("third/acme/step.h", "#define STEP(v) atomicAdd(v, v[1])\n");
    build(command + " -o k.o", view);
    Strings argv = view;
    llvm::append_values(argv, gpureproProgram(), "reconstruct", "build.log", "--toolchain",
                        toolchain);
    EXPECT_EQ(run(argv).status, 0) << toolchain;
    write("third/acme/step.h", "#define STEP(v) v[0] = v[1]\n");
    EXPECT_EQ(run(argv).status, 1) << toolchain;
  }
}

TEST_F(Faithful, HeadersAreFoundInEveryBranchThroughMacrosAndInOddFolders) {
  write("pkg@1.0/a~b/new.h", "#define STRING(x) #x\n#define HEADER(x) STRING(x.h)\n");
  write("pkg@1.0/a~b/old.h", "// Only for CUDA 12.\n");
  write("odd (x86),$dir/pasted.h", "int x = missing;\n");
  write("k.cu",
        "#if __CUDACC_VER_MAJOR__ >= 13\n#include <new.h>\n#else\n#include <old.h>\n#endif\n"
        "/*\n#include \"unused.h\"\n*/\n#include HEADER(pasted)\n");
  write("unused.h", "never_included\n");
  write("build.log",
        "nvcc -Ipkg@1.0/a~b '-Iodd (x86),$dir' -c k.cu -o k.o\npasted.h(1): error: identifier "
        "\"missing\" is undefined\nmake: *** [Makefile:9: k.o] Error 1\n");
  json::Value result = onCuda13({"reconstruct", "build.log"});
  EXPECT_EQ(at(result, "origin"), "exact");
  EXPECT_THAT(textUnder(at(result, "case") + "/input"),
              AllOf(HasSubstr("Only for CUDA 12"), Not(HasSubstr("never_included"))));
}

TEST_F(Faithful, CaptureKeepsTheEnvironmentsFlagsAndTheOrderOfDefines) {
  write("first.h", "#if defined NAME && defined FAST && !defined GONE\nint x = missing;\n#endif\n");
  write("k.cu", "");
  gpurepro({"capture", "--", nvcc(), "-DNAME=\"a b\"", "-DGONE=\"a\"", "-UGONE", "-include",
            "first.h", "-c", "k.cu"},
           {"NVCC_APPEND_FLAGS=-DFAST"});
  EXPECT_EQ(at(onCuda13({"replay", listFolder(path("gpurepro-out")).at(0)}), "reproduced"), "true");
}

TEST_F(Faithful, AnotherHostCompilerIsListed) {
  auto assumed = [&](const std::string &compiler) {
    write("k.cu", "");
    write("build.log",
          "/usr/local/cuda-13.0/bin/nvcc -ccbin " + compiler +
              " -arch=sm_70 -c k.cu\nnvcc fatal   : Unsupported gpu architecture 'sm_70'\n");
    return at(onCuda13({"reconstruct", "build.log"}), "assumptions");
  };
  for (const char *other : {"/opt/gcc/bin/g++", "aarch64-linux-gnu-g++", "/opt/bin/icpx"})
    EXPECT_THAT(assumed(other), HasSubstr(other));
  EXPECT_THAT(assumed("/opt/gcc-14/bin/g++"),
              HasSubstr("gcc@14 stands in for the log's host compiler"));
  EXPECT_THAT(assumed("/usr/bin/g++"), Not(HasSubstr("host compiler")));
}

TEST_F(Faithful, DiscoveryIgnoresTheCallersVariables) {
  Strings environment = {"XDG_CACHE_HOME=" + path("cache").string()};
  std::string plain = gpurepro({"toolchains", "list", "--json"}, environment).out;
  removeTree(path("cache"));
  environment.emplace_back("HIP_CLANG_PATH=/nonexistent");
  EXPECT_EQ(gpurepro({"toolchains", "list", "--json"}, environment).out, plain);
  EXPECT_THAT(plain, HasSubstr("rocm@"));
}

TEST_F(Faithful, TheTestsSeeNoneOfTheUsersToolchains) {
  std::filesystem::create_directory_symlink(rootOf("cuda@12.9"), path("env"));
  auto listed = [&](Strings argv) {
    llvm::append_values(argv, "CONDA_PREFIX=" + path("env").string(),
                        "XDG_CACHE_HOME=" + path("cache").string(), gpureproProgram(), "toolchains",
                        "list");
    return run(argv).out;
  };
  EXPECT_THAT(listed({"env"}), Not(HasSubstr("cuda@")));
  EXPECT_THAT(listed({"env", "-u", "GPUREPRO_TOOLCHAIN_PATH"}), HasSubstr("cuda@12.9"));
}

TEST_F(Faithful, InputThatWouldBeIgnoredIsRefusedWithTheReason) {
  auto refusal = [&](const Strings &args) {
    Ran ran = gpurepro(args);
    EXPECT_EQ(ran.status, 2) << ran.out;
    return ran.err;
  };
  write("test.sh", "");
  EXPECT_THAT(refusal({"bisect", "case", "--test", "test.sh"}), HasSubstr("reduces nothing"));
  EXPECT_THAT(refusal({"replay", "case", "--find-fix"}), HasSubstr("--git-bisect"));
  write("commands.json", R"([{"directory": "/b", "command": "nvcc -c k.cu", "file": "k.cu"}])");
  EXPECT_THAT(refusal({"commands.json"}), HasSubstr("is a compilation database"));
  write("k.cu", "int x = missing;\n");
  EXPECT_THAT(refusal({"k.cu"}), HasSubstr("is a source file"));
  write("compile_commands.json", R"([{"directory": "/b", "command": )");
  write("build.log",
        "[ 50%] Building CUDA object CMakeFiles/d.dir/k.cu.o\nk.cu(1): error: identifier "
        "\"missing\" is undefined\n\n1 error detected in the compilation of \"k.cu\".\n");
  EXPECT_THAT(refusal({"build.log"}), HasSubstr("not a valid compilation database"));
}

TEST_F(Faithful, ADatabaseIsReadOnceForAllFailures) {
  write("compile_commands.json", "[]");
  std::string log;
  for (std::string name : {"a", "b", "c"})
    log += "[ 1%] Building CXX object CMakeFiles/d.dir/" + name + ".cpp.o\n/s/" + name +
           ".cpp:3:1: error: use of undeclared identifier '" + name +
           "x'\n1 error generated.\n"
           "make[2]: *** [CMakeFiles/d.dir/build.make:9: CMakeFiles/d.dir/" +
           name + ".cpp.o] Error 1\n";
  auto opens = [&](const std::string &text) {
    write("build.log", text);
    Ran ran = run({"strace", "-e", "trace=openat", gpureproProgram(), "build.log"},
                  {"ASAN_OPTIONS=detect_leaks=0"});
    return StringRef(ran.err).count("compile_commands.json");
  };
  size_t forOne = opens(log.substr(0, log.size() / 3));
  EXPECT_GT(forOne, 0U);
  EXPECT_EQ(opens(log), forOne);
}

TEST_F(Faithful, AReleaseThatCannotBeInstalledLeavesNoSolverErrorInAReport) {
  must(writeScript(path("bin/micromamba"), R"(#!/bin/sh
[ "$1" = search ] && echo '"version": "13.9.1"' && exit
echo 'error libmamba nothing provides libfoo needed by cuda-nvcc-tools' >&2
exit 1
)"));
  Strings environment = {"XDG_CACHE_HOME=" + path("cache").string(),
                         "PATH=" + path("bin").string() + ":/usr/bin:/bin"};
  ASSERT_EQ(gpurepro({"toolchains", "add", rootOf("cuda@12.6")}, environment).status, 0);
  Ran ran =
      gpurepro({stored("ptxas-isa-floor") / "build.log", "--source-dir", stored("ptxas-isa-floor")},
               environment);
  EXPECT_THAT(ran.err, HasSubstr("nothing provides"));
  EXPECT_THAT(ran.out + read(globPaths(path("gpurepro-out/*/issue.md")).at(0)),
              AllOf(HasSubstr("Not tried: cuda@13.9.1"), Not(HasSubstr("nothing provides"))));
}

} // namespace
} // namespace gpurepro::test
