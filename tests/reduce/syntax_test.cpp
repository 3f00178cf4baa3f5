// The Clang worker. The reducer goes on without it where it fails, so only these tests would
// notice.
#include "reproducer/steps/reduce/source/syntax.h"
#include "reproducer/steps/reduce/text/tokens.h"
#include "tests/support/harness.h"

namespace gpurepro::reducer {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class Syntax : public testing::Test {
protected:
  Parsed parse(const std::string &text, Wanted wanted, const std::string &library = "") {
    std::string keywords = "#define __global__ __attribute__((global))\n"
                           "#define __device__ __attribute__((device))\n";
    return test::must(
        workers.call(clangWorker(), ParseRequest{keywords + library, "", text, {}, wanted}));
  }

  /// Each edit's result, with one space between tokens.
  Strings edited(const std::string &text) {
    Strings results;
    for (const Edit &edit : parse(text, Wanted::Edits).edits) {
      std::string result = patched(text, edit);
      Tokens tokens(result);
      std::string &spaced = results.emplace_back();
      for (size_t index = 0; index < tokens.size(); ++index)
        spaced += (index ? " " : "") + tokens[index].str();
    }
    return results;
  }

  Workers workers{bestIsolation(), {}};
};

TEST_F(Syntax, APrecompiledPreludeIsSentOnce) {
  ParseRequest request = {"", "key", "Known a; Unknown b;"};
  EXPECT_TRUE(test::must(workers.call(clangWorker(), request)).lacksPrelude);
  request.prelude = "struct Known { Known(); }; Known global; int eager() { return 1; }\n";
  EXPECT_THAT(test::must(workers.call(clangWorker(), request)).errors,
              ElementsAre(HasSubstr("'Unknown'")));
  request.prelude.clear();
  EXPECT_THAT(test::must(workers.call(clangWorker(), request)).errors,
              ElementsAre(HasSubstr("'Unknown'")));
}

TEST_F(Syntax, ADeviceFunctionThatIsCalledNeedsABody) {
  EXPECT_THAT(parse("__device__ void f(); __global__ void k() { f(); }", Wanted::Errors).errors,
              ElementsAre("undefined: f"));
}

TEST_F(Syntax, InlinesEachKindOfIndirection) {
  EXPECT_THAT(edited("using A = long; A a;"), Contains("long a ;"));
  EXPECT_THAT(edited("namespace n { int a; } int b = n::a;"), Contains("int a ; int b = a ;"));
  EXPECT_THAT(edited("template <class T> struct S { T t; }; S<char> s;"),
              Contains("struct S { char t ; } ; S s ;"));
  EXPECT_THAT(edited("int f(int x) { return -x; } int a = f(2);"), Contains("int a = ( - 2 ) ;"));
  EXPECT_THAT(edited("int f(int x) { int y = x; return y; }"),
              Contains("int f ( int x ) { return x ; }"));
  EXPECT_THAT(edited("void f(int x, int y) { ++y; } void g() { f(1, 2); }"),
              Contains("void f ( int y ) { + + y ; } void g ( ) { f ( 2 ) ; }"));
}

} // namespace
} // namespace gpurepro::reducer
