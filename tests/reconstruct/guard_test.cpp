// A log, a case and a bundle are a stranger's text. Every marker and secret here lies in the test's
// own folder.
#include "reproducer/case/zip.h"
#include "reproducer/replay/escapes.h"
#include "tests/support/cases.h"

namespace gpurepro::test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class Guard : public CaseTest, public ::testing::WithParamInterface<bool> {
protected:
  void SetUp() override {
    must(makeFolder(path("markers")));
    must(writeScript(path("outside/program"), "#!/bin/sh\ntouch " + marker() + "\n"));
    write("outside/secret.h", "#error the_secret_text\n");
    write("outside/flags.rsp", "-Dthe_secret_text\n");
  }

  void TearDown() override { EXPECT_THAT(listFolder(path("markers")), IsEmpty()); }

  std::string marker() const { return path("markers/m"); }
  std::string outside(const char *name) const { return path("outside") / name; }

  Strings confined(Strings args, const char *toolchain) const {
    args.insert(args.end(),
                {"--source-dir", "src", "--build-dir", "src", "--toolchain", toolchain});
    if (!GetParam())
      args.emplace_back("--no-sandbox");
    return args;
  }

  Strings hostileFlags() const {
    std::string touch = "touch " + marker(), program = outside("program");
    return {"-DA=$(" + touch + ")",
            "-DB=`" + touch + "`",
            "-DC=1;" + touch,
            "-Xcompiler",
            "-DY=1;" + touch,
            "-Xcompiler",
            "-wrapper," + program,
            "-Xcompiler=-B" + outside(""),
            "-ccbin",
            program,
            "-I$(" + touch + ")",
            "-Xptxas",
            "-o," + marker(),
            "-MD",
            "-MF",
            marker(),
            "--keep-dir",
            path("markers"),
            "-fplugin=" + program,
            "-Xclang",
            "-load",
            "-Xclang",
            program,
            "-std=c++17;" + touch,
            "--options-file",
            outside("flags.rsp"),
            "@" + outside("flags.rsp"),
            "-include",
            outside("secret.h"),
            "--run"};
  }

  /// A log in which `command` failed on `source`, for want of a name.
  void writeLog(const Strings &command, const std::string &diagnostic) const {
    write("build.log", "FAILED: a.o\n" + shellJoin(command) + "\n" + diagnostic +
                           "\nninja: build stopped: subcommand failed.\n");
  }

  void writeNvccLog(Strings flags) const {
    flags.insert(flags.begin(), outside("nvcc"));
    flags.insert(flags.end(), {"-c", "a.cu", "-o", marker()});
    writeLog(flags, "a.cu(2): error: identifier \"lacking\" is undefined\n\n1 error detected in "
                    "the compilation of \"a.cu\".");
  }
};

TEST_P(Guard, NothingInAnNvccLogIsRunNorInItsBundle) {
  write("src/a.cu", "\n__global__ void k() { lacking(); }\n");
  std::filesystem::copy_file(outside("program"), outside("nvcc"));
  writeNvccLog(hostileFlags());
  json::Value result = line(confined({"build.log"}, "cuda@12.6"));
  EXPECT_THAT(at(result, "assumptions"), HasSubstr("-fplugin"));
  EXPECT_THAT(unzip(result) + textUnder("gpurepro-out"), Not(HasSubstr("the_secret_text")));
  EXPECT_EQ(run({"sh", "bundle/check.sh", rootOf("cuda@12.6")}).status, 1);
}

TEST_P(Guard, NothingInAHipccLogIsRun) {
  write("src/a.hip", "\nvoid k() { lacking(); }\n");
  Strings command = hostileFlags();
  command.insert(command.begin(), "hipcc");
  std::erase_if(command, [](StringRef word) {
    return word == "-Xcompiler" || word.starts_with("-Xcompiler=") ||
           word.starts_with("-wrapper,") || word == "-ccbin" || word == "-Xptxas" ||
           word == "--keep-dir" || word == "--options-file" || word == "--run";
  });
  command.insert(command.end(), {"--offload-arch=gfx90a", "-c", "a.hip"});
  writeLog(command, "a.hip:2:12: error: use of undeclared identifier 'lacking'\n1 error generated "
                    "when compiling for gfx90a.");
  EXPECT_EQ(at(line(confined({"reconstruct", "build.log"}, "rocm@5.2")), "origin"), "exact");
}

TEST_P(Guard, NoFileFromOutsideReachesACase) {
  write("src/a.cu", "");
  std::filesystem::create_symlink(outside("secret.h"), path("src/linked.h"));
  writeNvccLog({"-I" + outside("")});
  for (const std::string &trick :
       Strings{"#include \"" + outside("secret.h") + "\"", "#include \"../outside/secret.h\"",
               "#include \"linked.h\"", "#include <secret.h>",
               "#define NAME \"" + outside("secret.h") + "\"\n#include NAME",
               "#line 1 \"" + outside("secret.h") + "\"\n#error quoted"}) {
    write("src/a.cu", trick + "\n__global__ void k() { lacking(); }\n");
    Ran ran = gpurepro(confined({"reconstruct", "build.log"}, "cuda@12.6"));
    EXPECT_EQ(ran.status, 1) << trick;
    EXPECT_THAT(ran.out + ran.err + textUnder("gpurepro-out"), Not(HasSubstr("the_secret_text")))
        << trick;
  }
}

TEST_P(Guard, AStoredCaseOrBundleIsTrustedNoMoreThanALog) {
  write("src/a.cu", "\n__global__ void k() { lacking(); }\n");
  writeNvccLog({});
  Path folder = at(line(confined({"reconstruct", "build.log"}, "cuda@12.6")), "case");
  json::Value manifest = must(json::parse(must(readFile(folder / "case.json"))));
  json::Object &top = *manifest.getAsObject();
  json::Array &args =
      *(*top.getObject("job")->getArray("commands"))[0].getAsObject()->getArray("args");
  for (const std::string &flag : hostileFlags())
    args.push_back(flag);
  must(makeFolder(path("outside/bin")));
  std::filesystem::copy_file(outside("program"), outside("bin/nvcc"));
  (*top.getObject("reproduction"))["toolchain"] = outside("");
  must(writeFile(folder / "case.json", printJson(manifest)));
  std::filesystem::create_symlink(outside("secret.h"), folder / "input/linked.h");
  Files zipped = must(readFiles(folder));
  zipped["input/../../../markers/m"] = zipped["input/" + marker()] = "x";
  write("bundle.zip", must(makeZip(zipped)));
  for (const Path &input : {folder, path("bundle.zip")})
    EXPECT_EQ(at(line(confined({"replay", input, "-o", "again"}, "cuda@12.6")), "reproduced"),
              "true");
  EXPECT_THAT(textUnder("again"), Not(HasSubstr("the_secret_text")));
  gpurepro({"replay", folder, "--offline"});
}

TEST_P(Guard, OrdinaryFlagsWithQuotesBracketsAndCommasStillWork) {
  write("src/a.cu", "static_assert(sizeof TEXT == 6 && TWICE(2) == 4 && PLAIN == 1 && "
                    "sizeof(ARRAY) == 3, \"\");\n"
                    "__global__ void k() { lacking(); }\n");
  writeNvccLog({"-DTEXT=\"a b;c\"", "-DTWICE(x)=((x)*2)", "-DARRAY=char[3]", "-Xcompiler",
                "-fPIC,-DPLAIN=1", "--generate-code=arch=compute_80,code=[compute_80,sm_80]",
                "-gencode=arch=compute_86,code=\"sm_86,compute_86\""});
  json::Value result = line(confined({"reconstruct", "build.log"}, "cuda@12.6"));
  EXPECT_EQ(at(result, "origin"), "exact");
  EXPECT_THAT(at(result, "assumptions"), Not(HasSubstr("dropped")));
}

TEST(Escapes, AreFoundInTheTextWhereNothingConfinesACompiler) {
  auto escapes = [](const char *text) {
    return !findEscape({{"src/a.cu", text}, {"b.h", ""}}).empty();
  };
  EXPECT_FALSE(escapes("#include <vector>\n# include \"../b.h\" // ours\n#line 3 \"a.cu\"\n"));
  for (const char *text :
       {"#include \"/etc/passwd\"", "#include <../../x>", "#include NAME", "#inc\\\nlude \"/x\"",
        "%:include \"/x\"", "# 1 \"/x\"", "#/**/include \"/x\"", "asm(\".incbin \" X);"})
    EXPECT_TRUE(escapes(text)) << text;
}

INSTANTIATE_TEST_SUITE_P(Sandbox, Guard, ::testing::Bool(),
                         [](const auto &info) { return info.param ? "On" : "Off"; });

} // namespace
} // namespace gpurepro::test
