// What reads C++ without a compiler.
#include "reproducer/steps/reduce/ir/ir_passes.h"
#include "reproducer/steps/reduce/ptx_passes.h"
#include "reproducer/steps/reduce/source/preprocessed.h"
#include "reproducer/steps/reduce/text/edit.h"
#include "reproducer/steps/reduce/text/text_passes.h"
#include "tests/support/harness.h"

#include "llvm/ADT/StringExtras.h"

#include <random>

namespace gpurepro::reducer {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Strings namesIn(StringRef text) {
  Tokens tokens(text);
  Statement statement = readStatement(tokens, 0, tokens.size());
  EXPECT_EQ(tokens[statement.run.end], "next") << text.str();
  Strings names;
  for (size_t name : statement.names)
    names.push_back(tokens[name].str());
  return names;
}

TEST(Statements, FindsTheEndAndTheNamesOfADeclaration) {
  EXPECT_THAT(namesIn("int a = f(1), *b, c[2]{}; next"), ElementsAre("a", "b", "c"));
  EXPECT_THAT(namesIn("typedef struct { int x; } A, *B; next"), testing::IsSupersetOf({"A", "B"}));
  EXPECT_THAT(namesIn("typedef void (*Handler)(int); next"), ElementsAre("Handler"));
  EXPECT_THAT(namesIn("enum class E : int { a = 1, b }; next"), ElementsAre("E", "a", "b"));
  EXPECT_THAT(namesIn("A::A(int x) : a{x}, b(x) { f(); } next"), ElementsAre("A"));
  EXPECT_THAT(namesIn("__global__ void __launch_bounds__(64) k() {} next"), ElementsAre("k"));
  EXPECT_THAT(namesIn("template <int A, bool B = A < 2> struct S : T<A> {}; next"),
              ElementsAre("S"));
  EXPECT_THAT(namesIn("template <class T> requires (!A<T>) using U = T; next"), ElementsAre("U"));
  EXPECT_THAT(namesIn("auto f = [] { return R\"x(};)x\"; }; next"), ElementsAre("f"));
}

TEST(Patches, TheOuterOfTwoWins) {
  EXPECT_EQ(patched("abcdefgh", {{2, 3, "X"}, {1, 5, "-"}, {7, 7, "+"}}), "a-fg+h");
}

/// The key of the edit that removes the `nth` occurrence of `part`.
uint64_t keyOfRemoving(const std::string &text, StringRef part, unsigned nth = 0) {
  size_t begin = text.find(part);
  for (; nth > 0; --nth)
    begin = text.find(part, begin + 1);
  return editSetOf({{}, "a", {{"a", text}}}, "a", {Edit{{begin, begin + part.size()}}}).keys.at(0);
}

TEST(EditKeys, DifferBetweenTemplatesThatBeginAlike) {
  Strings templates = {"template <typename T> struct A { T x; };\n",
                       "template <typename T> struct B { T x; };\n",
                       "template <typename T> struct B<T *> { T x; };\n",
                       "template <typename T> struct C { T x; };\n"};
  std::string text =
      "struct First {};\n" + llvm::join(templates, "") + "template <class> struct Last;";
  std::set<uint64_t> keys;
  for (StringRef one : templates)
    keys.insert(keyOfRemoving(text, one.rtrim()));
  keys.insert(keyOfRemoving(text, templates[0] + StringRef(templates[1]).rtrim().str()));
  EXPECT_EQ(keys.size(), 5U);
  EXPECT_NE(keyOfRemoving(text, "T x;", 0), keyOfRemoving(text, "T x;", 1));
}

TEST(EditKeys, SurviveAChangeInsideTheRemovedBody) {
  std::string before = "template <class T> void f() { g(); h(); }";
  std::string after = "template <class T> void f() { h(); }";
  EXPECT_EQ(keyOfRemoving(before, before), keyOfRemoving(after, after));
}

TEST(Preprocessed, PartsTheProjectFromTheLibraryDeclarationsInUse) {
  Job job = {{}, "a.cu", {{"a.cu", ""}, {"own.h", ""}}};
  Preprocessed source(R"(# 1 "a.cu"
# 1 "/toolkit/implicit.h" 1
#define __global__ __location__(global)
#define __location__(a) __attribute__((a))
#define unrelated 1
typedef unsigned long size_t;
# 1 "a.cu" 2
#include <lib/vector.h>
# 1 "/toolkit/lib/vector.h" 1
namespace lib { struct vector { size_t size; }; int count(int); }
namespace lib { bool operator==(vector, vector); }
# 2 "a.cu" 2
#include <other.h>
# 1 "/toolkit/other.h" 1
int other();
# 3 "a.cu" 2
#include "own.h"
# 1 "./own.h" 1
lib::vector count;
# 4 "a.cu" 2

gpurepro_shielded__global__ void k() {}
)",
                      job, Inlining::ThirdParty);
  EXPECT_EQ(source.project(), "lib::vector count;\n__global__ void k() {}\n");
  EXPECT_EQ(source.offsetOf("a.cu", 5), source.project().find("__global__"));
  EXPECT_THAT(source.includes(), ElementsAre("#include <lib/vector.h>", "#include <other.h>"));
  EXPECT_THAT(source.includesFor(source.project()), ElementsAre("#include <lib/vector.h>"));
  EXPECT_THAT(source.preludeFor(source.project()),
              AllOf(HasSubstr("size_t;"), HasSubstr("operator=="),
                    HasSubstr("#define __location__"), Not(HasSubstr("count")),
                    Not(HasSubstr("other")), Not(HasSubstr("unrelated"))));
}

TEST(Preprocessed, InlinesWhatNotEveryMachineHas) {
  std::string output = R"(# 0 "a.cu"
# 0 "<command-line>"
# 1 "/toolkit/cuda_runtime.h" 1
int runtime;
# 0 "<command-line>" 2
# 1 "a.cu"
#include <boost/any.hpp>
# 1 "/usr/include/boost/any.hpp" 1 3
#include <vector>
# 1 "/usr/include/c++/12/vector" 1 3
#include <stdio.h>
# 1 "/usr/include/stdio.h" 1 3
int libc;
# 2 "/usr/include/c++/12/vector" 2 3
int standard;
# 2 "/usr/include/boost/any.hpp" 2 3
int third;
# 2 "a.cu" 2
int own;
)";
  Job job = {{}, "a.cu", {{"a.cu", ""}}};
  Preprocessed least(output, job, Inlining::ThirdParty), most(output, job, Inlining::AllButRuntime);
  EXPECT_EQ(least.project(), "int third;\nint own;\n");
  EXPECT_THAT(least.includes(), ElementsAre("#include <vector>"));
  EXPECT_EQ(most.project(), "int standard;\nint third;\nint own;\n");
  EXPECT_THAT(most.includes(), ElementsAre("#include <stdio.h>"));
}

std::string randomText(std::mt19937 &random) {
  static const Strings pieces = splitList(
      "(~)~{~}~[~]~<~>~;~,~::~=~:~.~\"~'~/*~//~\n~\n#pragma pack\n~ a ~ b ~ 1 ~ namespace ~ struct "
      "~"
      " enum ~ template ~ operator ~ using ~ requires ~ extern ~ do ~R\"~\\~.entry ~.reg ~.loc ~"
      "\ndefine ~\ndeclare ~@~\n!~\n}~\n  %1 = ~\xff",
      '~');
  std::string text;
  for (size_t length = random() % 40; length > 0; --length)
    text += pieces[random() % pieces.size()];
  return text;
}

std::string withoutSpace(const Tokens &tokens) {
  std::string text;
  for (size_t index = 0; index < tokens.size(); ++index)
    text += tokens[index];
  return text;
}

TEST(Declarations, AnyTextIsPartedWithNothingLost) {
  std::mt19937 random(1);
  for (int round = 0; round < 5000; ++round) {
    std::string text = randomText(random);
    Declarations declarations(text, round % 2 ? Declarations::Lookup::Anywhere
                                              : Declarations::Lookup::ByLibrary);
    std::string parts;
    for (Declarations::Id id = 0; id < declarations.size(); ++id)
      for (size_t index = declarations.runOf(id).first; index < declarations.runOf(id).end; ++index)
        parts += declarations.tokens()[index];
    ASSERT_EQ(parts, withoutSpace(declarations.tokens())) << text;
    ASSERT_LE(declarations.cut(declarations.roots()).size(), text.size() + declarations.size());
  }
}

TEST(TextPasses, NoEditOfAnyTextAddsABracket) {
  Passes passes = textPasses("input");
  llvm::append_range(passes, ptxPasses());
  llvm::append_range(passes, irPasses());
  std::mt19937 random(2);
  for (int round = 0; round < 1000; ++round) {
    Job job = {{}, "input", {{"input", randomText(random)}}};
    for (const Pass &pass : passes) {
      EditSet editSet = test::must(pass.offer(job));
      std::optional<Job> edited =
          editSet.count ? test::must(editSet.apply({random() % editSet.count})) : job;
      ASSERT_LE(llvm::count(edited.value_or(job).files.at("input"), '('),
                llvm::count(job.files.at("input"), '('))
          << job.files.at("input");
    }
  }
}

} // namespace
} // namespace gpurepro::reducer
