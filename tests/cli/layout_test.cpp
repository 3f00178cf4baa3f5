#include "tests/support/harness.h"

namespace gpurepro::test {
namespace {

using ::testing::HasSubstr;

class Layout : public FolderTest {
protected:
  Ran checkWith(const Path &file, StringRef line) const {
    run({"cp", "-r", sourcePath("backends"), sourcePath("kernels"), sourcePath("reproducer"), "."});
    write(file, line);
    return run({sourcePath("scripts/check-layout"), path()});
  }
};

TEST_F(Layout, HoldsToday) {
  Ran ran = checkWith("reproducer/steps/report/more.h", "#include \"reproducer/case/case.h\"\n");
  EXPECT_EQ(ran.status, 0) << ran.err;
}

TEST_F(Layout, RefusesACycleOfFolders) {
  Ran ran =
      checkWith("reproducer/replay/more.h", "#include \"reproducer/steps/bisect/bisect.h\"\n");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.err, HasSubstr("reproducer/replay"));
}

TEST_F(Layout, RefusesARoleInAStep) {
  Ran ran = checkWith("reproducer/steps/bisect/more.h", "auto role = Role::Nvcc;\n");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.err, HasSubstr("more.h:1"));
}

} // namespace
} // namespace gpurepro::test
