#include "reproducer/steps/report/scrub.h"
#include "tests/support/cases.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

const Strings secrets = {"marguerite", "gpu-node7", "acme", "okonkwo", "lindqvist", "farm03",
                         "10.1.2.3",   "fe80",      "ghp_", "s3cr3t",  "hunter2",   "3c:7c"};

void expectNoSecret(StringRef text) {
  for (const std::string &secret : secrets)
    EXPECT_THAT(text.lower(), Not(HasSubstr(secret)));
}

TEST(Scrub, TakesOutNamesFoldersAddressesAndTokens) {
  for (const char *evidence :
       {"marguerite@gpu-node7.acme.net:~/src$ make", "[marguerite@gpu-node7 src]$ make",
        "Started by user marguerite\nBuilding remotely on gpu-node7 (gpu)",
        "SLURM_JOB_USER=marguerite\nSLURMD_NODENAME=gpu-node7",
        "USER=marguerite\nRunning on runner-1 via gpu-node7...",
        "cd /home/marguerite\nLinux gpu-node7 6.1.0 x86_64",
        "C:\\Users\\marguerite\\a.cu\nRunner name: 'gpu-node7'"})
    expectNoSecret(Scrubber(findPrivateNames(evidence))
                       .scrub("MARGUERITE_H marguerite_helper() on gpu-node7"));
  expectNoSecret(Scrubber({}).scrub(
      R"(-I/scratch/okonkwo -isystem /gpfs/acme/okonkwo/include D:\work\lindqvist\a.cu \\farm03\share\a.h )"
      "/mnt/c/Users/lindqvist/a.cu farm03.hpc.acme.edu: http://farm03:8080/x lindqvist@acme.com "
      "(10.1.2.3) "
      "fe80::1ff:fe23 3c:7c:3f:1a:2b:9d ghp_0123456789abcdefghijklmn API_TOKEN=\"s3cr3tvalue\" "
      "--password s3cr3tvalue -DLICENSE_KEY=s3cr3tvalue https://bob:hunter2@git.acme.io/x on "
      "farm03.local."));
}

TEST(Scrub, TakesOutFoldersHoweverTheyAreSpelt) {
  for (const char *text :
       {"/scratch/a/build/../acme/./include", "/scratch//okonkwo/k.cu", "/home/jürgen/acme/k.cu",
        R"(C:\Users\Jane Okonkwo\acme\k.cu)", "/data/My Project/acme/k.cu", "/dev/shm/okonkwo/k.cu",
        "/opt/conda/envs/acme/bin/nvcc", "/usr/lib/../../acme/k.cu", "-include/gpfs/okonkwo/p.h",
        "@/gpfs/okonkwo/r.rsp", R"("x\n/gpfs/okonkwo/y")", "in ‘/gpfs/okonkwo/y’",
        "2>/gpfs/okonkwo/log", "build7.acme.ca", "b.acme.dev", "WANDB_KEY=s3cr3t0123456789abcdef",
        "acme.ac.in"})
    expectNoSecret(Scrubber({}).scrub(text));
}

TEST(Scrub, TakesOutShortDomainsVariablesSpacedFoldersAndCamelCase) {
  Scrubber scrubber({.users = {"okonkwo", "ann"}});
  for (const char *text :
       {"acme.io", "API_TOKEN_2=hunter2hunter2", "DB_PASS=s3cr3tpw", "X_KEY=s3cr3tkey",
        "/srv/our secret acme/src/x.h", "OkonkwoKernel", "_Z7okonkwov"})
    expectNoSecret(scrubber.scrub(text));
  EXPECT_EQ(scrubber.scrub("AnnKernel runAnnNow channel"), "someoneKernel runsomeoneNow channel");
}

TEST(Scrub, TakesNoOrdinaryWordForAName) {
  constexpr const char *code =
      ".version 8.0 .target sm_80 nvptx64-nvidia-cuda x86_64-unknown-linux-gnu half unroll off "
      "mint\n"
      "-DSORT_KEY_TYPE=uint64_t -DMAX_TOKENS=131072 sort_key=compute_key(x)";
  for (const char *evidence :
       {"Linux version 5.15.0-91-generic", "Linux Mint 21.3", "Running on NVIDIA A100",
        "Running on sm_80", "-DLOOP_FACTOR=unroll -DUSE_HOST=OFF", "/home/nvidia/src",
        "HOST=x86_64-unknown-linux-gnu"})
    EXPECT_EQ(Scrubber(findPrivateNames(evidence)).scrubCode(code), code) << evidence;
}

TEST(Scrub, LeavesCodeReleasesAndPublicPlacesAlone) {
  constexpr const char *code =
      "int token = next_token(); int r = a /b/c + options.network.org + 1; ld.local.u32 %r1, [a];\n"
      "asm(\"ld.global.ca.u32 %0, [%1]; st.local [%0], 1;\"); call void @llvm.amdgcn.s.barrier()\n"
      "#include \"/usr/include/stdio.h\"";
  constexpr const char *prose =
      "cuda@12.9.86 rocm@5.2.3+llvm@19 /usr/local/cuda-13.0/bin /opt/rocm/bin/hipcc "
      "https://github.com/openxla/xla/commit/4753 input/a.cu /usr/lib/llvm-19";
  Scrubber scrubber(findPrivateNames("/home/user/src cuda@12.9.86"));
  EXPECT_EQ(scrubber.scrubCode(code), code);
  EXPECT_EQ(scrubber.scrub(prose), prose);
  EXPECT_EQ(scrubber.scrub("/data/a/build and /data/b/build, /data/a/k.cu"),
            "/private1/build and /private2/build, /private1/k.cu");
}

/// Real logs as a cluster's user would have them. Each bundle must still reproduce.
class Privacy : public CaseTest {
protected:
  void expectCleanBundle(const std::string &log, Strings options, const char *bad,
                         const char *good) {
    write("build.log",
          "[marguerite@gpu-node7 proj]$ export GITHUB_TOKEN=ghp_0123456789abcdefghijklmn\n"
          "Started by user lindqvist\n" +
              std::string(3000, '\n') + log);
    // The good toolchain lies in a private folder too.
    must(makeFolder(path("okonkwo")));
    ASSERT_EQ(run({"cp", "-rs", rootOf(good), path("okonkwo/farm03")}).status, 0);
    llvm::append_values(options, "build.log", "--toolchain", path("okonkwo/farm03"), "--toolchain",
                        bad);
    json::Value result = line(options);
    expectNoSecret(unzip(result) + must(readFile(at(result, "issue"))));
    EXPECT_EQ(run({"sh", "bundle/check.sh", rootOf(bad)}).status, 1);
    EXPECT_EQ(run({"sh", "bundle/check.sh", rootOf(good)}).status, 0);
    EXPECT_EQ(at(line({"replay", at(result, "bundle"), "-o", "elsewhere", "--toolchain", bad}),
                 "reproduced"),
              "true");
  }

  const std::string flags = "-DBUILT_BY=marguerite -DSERVER=farm03.acme.com -DMIRROR=10.1.2.3 "
                            "-DKEY=ghp_0123456789abcdefghijklmn "
                            "-I/scratch/okonkwo/include -ccbin /apps/acme/bin/cc-wrapper -Xlinker "
                            "-rpath=/gpfs/okonkwo/lib";
};

TEST_F(Privacy, OfSource) {
  write("a.cu", "// Ask lindqvist@acme.com.\nconst char *mirror = \"http://farm03:80/\";\n"
                "int marguerite_clock(cudaDeviceProp lindqvist) { return lindqvist.clockRate; }\n");
  expectCleanBundle("FAILED: a.o\nnvcc " + flags +
                        " -c /scratch/okonkwo/a.cu -o a.o\n"
                        "/scratch/okonkwo/a.cu(3): error: class \"cudaDeviceProp\" has no member "
                        "\"clockRate\"\n\n"
                        "1 error detected in the compilation of \"/scratch/okonkwo/a.cu\".\n",
                    {}, "cuda@13.0", "cuda@12.9");
}

TEST_F(Privacy, OfAnInputMadeFromTheDiagnostic) {
  expectCleanBundle("FAILED: a.o\nnvcc " + flags +
                        " -DTEAM=acme -arch=sm_70 -c /scratch/okonkwo/a.cu -o a.o\n"
                        "nvcc fatal   : Unsupported gpu architecture 'sm_70'\n",
                    {}, "cuda@13.0", "cuda@12.9");
}

TEST_F(Privacy, ANameThatTheCodeNeedsGivesNoBundle) {
  write("a.cu", "int speed(cudaDeviceProp p) { return p.clockRate; }\n");
  write("build.log", "USER=clockrate\nFAILED: a.ptx\nnvcc -ptx a.cu -o a.ptx\n"
                     "a.cu(1): error: class \"cudaDeviceProp\" has no member \"clockRate\"\n");
  Ran ran = gpurepro({"build.log", "--toolchain", "cuda@12.9", "--toolchain", "cuda@13.0"});
  EXPECT_THAT(ran.err, HasSubstr("no longer passes on cuda@12.9"));
  EXPECT_THAT(globPaths(path("gpurepro-out/*/repro.zip")), ::testing::IsEmpty());
}

TEST_F(Privacy, OfADump) {
  std::string log = must(readFile(sourcePath("examples/tensorflow-fatbinary.log")));
  log = llvm::join(llvm::split(log, "/src/tensorflow"), "/scratch/okonkwo/tf");
  log = llvm::join(llvm::split(log, "sym_name = \"Less"), "sym_name = \"marguerite_Less");
  log = llvm::join(llvm::split(log, "ctaid.x\"() : () -> i32"),
                   "ctaid.x\"() : () -> i32 loc(\"/gpfs/acme/okonkwo/a.mlir\":1:1)");
  expectCleanBundle(log, {}, "cuda@13.0", "cuda@12.9");
}

} // namespace
} // namespace gpurepro::test
