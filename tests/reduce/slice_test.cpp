// The use graph from the Clang worker, and the closures in it.
#include "reproducer/steps/reduce/source/closure.h"
#include "reproducer/steps/reduce/source/syntax.h"
#include "tests/support/harness.h"

#include <random>

namespace gpurepro::reducer {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// Every name with `unused` in it must go, and every one with `hidden` in it must stay.
const Strings programs = {
    // Members, bodies and overloads.
    R"(template <class T> struct Box { T get() { return {}; } T unused() { return get(); } };
       int pick(int) { return 1; } inline int pick(char unused) { return 2; }
       __global__ void k(Box<int> box) { box.get(); pick(1); })",
    // Uses that only a substitution makes.
    R"(template <class...> using Void = void;
       template <class T, class = void> struct Has { static constexpr bool value = false; };
       template <class T> struct Has<T, Void<decltype(T().hidden())>> { static constexpr bool value = true; };
       struct A { void hidden(); void unused(); };
       __global__ void k() { static_assert(Has<A>::value); })",
    // A class in a specialization's condition does not decide whether the specialization stays.
    R"(template <bool> struct If {}; template <> struct If<true> { using type = void; };
       template <class T> struct IsOdd { static constexpr bool hidden = true; };
       template <class T, class = void> struct Pick;
       template <class T> struct Pick<T, typename If<IsOdd<T>::hidden>::type> {};
       __global__ void k(Pick<int>) {})",
    // An instantiation that only dead code makes needs nothing.
    R"(template <class F> void each(F f) { f.run(); }
       struct Live { void run() {} }; struct Unused { void run() { int unused; } };
       inline void unused() { each(Unused()); }
       __global__ void k() { each(Live()); })",
    // Virtual functions, also where only an instantiation shows them to be so.
    R"(struct Base { virtual void hidden() = 0; virtual ~Base() {} };
       template <class B> struct Derived : B { void hidden() {} };
       namespace { struct Test : Base { void hidden() override; }; void Test::hidden() { int hiddenToo; } }
       Base *made[] = {new Derived<Base>, new Test};)",
    // Using-declarations, friends and namespaces.
    R"(namespace a { int hidden(); template <class> struct Unused; } namespace b { using a::hidden; }
       namespace c { using b::hidden; }
       template <class T> struct S { template <class> friend struct a::Unused; };
       __global__ void k(S<int>) { c::hidden(); })",
    // Deduction from the primary template's constructor, and a structured binding.
    R"(namespace std { template <class> struct tuple_size; template <unsigned long, class> struct tuple_element; }
       template <class T> struct P { P(T hidden); };
       template <> struct P<int> { P(int); template <int> int get(); };
       template <> struct std::tuple_size<P<int>> { static constexpr int value = 1; };
       template <> struct std::tuple_element<0, P<int>> { using type = int; };
       __global__ void k() { auto [one] = P(1); })",
    // An explicit instantiation leaves no declaration in the tree.
    R"(template <class T> void f(T) { int hidden; } template <class T> void unused(T) {}
       template void f<int>(int);
       template <class T> void unusedToo(T t) requires requires { t + t; };
       struct Pair : P0, P1 { int a, b; Pair() : a(1), b(2) {} }; Pair pair;)",
};

class Slice : public testing::Test {
protected:
  Analysis analyze(const std::string &text, Probing probing = Probing::None) {
    std::string prelude = "#define __global__ __attribute__((global))\n"
                          "#define __device__ __attribute__((device))\n"
                          "struct P0 {}; struct P1 {};\n";
    return test::must(workers.call(
        clangWorker(), AnalysisRequest{prelude, text, {.ignoresSides = true}, probing}));
  }

  Workers workers{bestIsolation(), {}};
};

TEST_F(Slice, TheClosureCompilesAndHoldsOnlyWhatIsUsed) {
  for (const std::string &text : programs) {
    Analysis analysis = analyze(text);
    ASSERT_THAT(analysis.messages, IsEmpty()) << text;
    std::string sliced = Closures(text, analysis.graph).textOf({});
    EXPECT_THAT(analyze(sliced).messages, IsEmpty()) << sliced;
    EXPECT_THAT(StringRef(sliced).lower(), Not(HasSubstr("unused")));
    EXPECT_EQ(StringRef(sliced).count("hidden"), StringRef(text).count("hidden")) << sliced;
  }
}

TEST_F(Slice, KeepingEverythingGivesTheTextAndNoCutBreaksItsSyntax) {
  std::mt19937 random(1);
  for (const std::string &text : programs) {
    Closures closures(text, analyze(text).graph);
    Closures::Wish all = {.roots = closures.droppedBy({})};
    ASSERT_EQ(closures.textOf(all), text);
    for (int round = 0; round < 10; ++round) {
      Closures::Wish wish = all;
      for (auto [weight, id] : closures.cuttable(all))
        if (random() % 3 == 0)
          wish.cuts.push_back(id);
      EXPECT_THAT(analyze(closures.textOf(wish)).messages,
                  Not(Contains(testing::StartsWith("expected"))))
          << closures.textOf(wish);
    }
  }
}

TEST_F(Slice, ProbesReachFunctorsConstructorsAndLambdasBeforeTheirCallers) {
  std::string text = R"(
    template <int N> class Scale { int by; __device__ Scale(int by) : by(by) {}
      public: static __device__ Scale make() { return Scale(2); }
      __device__ int operator()(int x) { return [&](int y) { return y * x; }(N); } };
    template <class F> __global__ void each(int *out) { *out = F::make()(1); }
    auto scaled = each<Scale<3>>;)";
  Analysis analysis = analyze(text, Probing::Device);
  std::string wellFormed;
  for (const Probe &probe : analysis.probes)
    if (analyze(patched(text, analysis.opening) + probe.text).errors.empty())
      wellFormed += probe.text;
  EXPECT_THAT(wellFormed, AllOf(HasSubstr("result = Scale<3>(by)"), HasSubstr("y * x"),
                                HasSubstr("self.operator()(x)")));
  EXPECT_LT(wellFormed.find("Scale<3>(by)"), wellFormed.find("Scale<3>::make()"));
  EXPECT_THAT(analysis.probes.back().text, HasSubstr("each<Scale<3>>"));
}

TEST_F(Slice, ATypeIsFoldedOnlyWhereItHasOneValue) {
  std::string text = R"(
    template <class T> struct Id { using type = T; };
    template <class T> struct One { typename Id<T>::type once; };
    template <class T> struct Two { typename Id<T>::type twice; };
    One<char> a; Two<char> b; Two<long> c;)";
  Edit all;
  for (const Edit &fold : analyze(text, Probing::Device).folds)
    llvm::append_range(all, fold);
  EXPECT_THAT(patched(text, all), AllOf(HasSubstr("{ char  once;"), HasSubstr("::type twice;")));
}

} // namespace
} // namespace gpurepro::reducer
