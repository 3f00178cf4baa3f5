#include "backends/launchers/plan.h"
#include "kernels/catalog/element.h"

#include <gtest/gtest.h>

#include <random>

namespace gpurepro::launcher {
namespace {

using kernels::Element;
using Number = std::complex<double>;

Plan oneElement(Comparison comparison) {
  return {{{"k", 1, 1, guardBytes, 1, comparison, {{Argument::Int32, 1}, {Argument::Output, 256}}}},
          2 * guardBytes + comparison.bytes()};
}

bool agree(Element element, kernels::Scalar expected, kernels::Scalar actual, unsigned ulps,
           double floor = 0) {
  unsigned part = factsOf(factsOf(element).part).bytes;
  std::string guard(guardBytes, guardByte);
  return !firstMismatch(oneElement({true, part, factsOf(element).bytes / part, ulps, floor}),
                        guard + bytesOf(element, expected) + guard,
                        guard + bytesOf(element, actual) + guard);
}

TEST(Plan, CountsUlpsInEachFormat) {
  for (auto [element, ulp] :
       {std::pair{Element::F16, 0x1p-10}, {Element::F32, 0x1p-23}, {Element::F64, 0x1p-52}}) {
    EXPECT_FALSE(agree(element, 1.0, 1 + ulp, 0));
    EXPECT_TRUE(agree(element, -1.0, -1 - 3 * ulp, 3));
    EXPECT_FALSE(agree(element, -1.0, -1 - 4 * ulp, 3));
    EXPECT_TRUE(agree(element, 0.0, -0.0, 0));
    EXPECT_TRUE(agree(element, double{NAN}, -double{NAN}, 0));
    EXPECT_FALSE(agree(element, double{NAN}, HUGE_VAL, 16));
    EXPECT_FALSE(agree(element, 1.0, double{NAN}, 16));
    EXPECT_FALSE(agree(element, HUGE_VAL, -HUGE_VAL, 16));
    EXPECT_FALSE(agree(element, 0.0, ulp, 16));
    EXPECT_TRUE(agree(element, 0.0, ulp, 16, /*floor=*/1));
  }
  EXPECT_TRUE(agree(Element::F32, 0.0, 0x1p-149, 1));
  EXPECT_FALSE(agree(Element::F32, 0.0, 0x1p-148, 1));
}

TEST(Plan, HoldsComplexNumbersToTheLargerPart) {
  EXPECT_TRUE(agree(Element::C64, Number(1, 0), Number(1, 0x1p-23), 1));
  EXPECT_FALSE(agree(Element::C64, Number(1, 0), Number(1, 0x1p-21), 1));
  EXPECT_TRUE(agree(Element::C64, Number(HUGE_VAL, 1), Number(NAN, NAN), 1));
  EXPECT_FALSE(agree(Element::C64, Number(HUGE_VAL, 1), Number(NAN, NAN), 0));
  EXPECT_FALSE(agree(Element::C64, Number(HUGE_VAL, 1), Number(1, 1), 1));
}

TEST(Plan, NamesTheElementInTheGuardThatWasWritten) {
  Plan plan = oneElement({.partBytes = 4});
  std::string clean(plan.outputBytes, guardByte);
  for (auto [offset, element] : {std::pair{-1, -1}, {-5, -2}, {4, 1}, {9, 2}}) {
    std::string written = clean;
    written[guardBytes + offset] = 0;
    std::optional<Mismatch> mismatch = firstMismatch(plan, clean, written);
    ASSERT_TRUE(mismatch && mismatch->inGuard);
    EXPECT_EQ(mismatch->element, element);
  }
}

TEST(Plan, DamagedTextIsRefusedOrStaysInsideTheBuffer) {
  std::string text = oneElement({true, 4, 2, 16, 1}).print();
  ASSERT_EQ(Plan::parse(text)->print(), text);
  std::mt19937 engine(3);
  for (int round = 0; round < 5000; ++round) {
    std::string damaged = text;
    damaged.replace(engine() % text.size(), engine() % 3, 1, "0189- \nx"[engine() % 8]);
    Plan plan = Plan::parse(damaged).value_or(Plan{});
    for (const KernelLaunch &launch : plan.launches)
      EXPECT_LE(launch.output + launch.count * launch.comparison.bytes() + guardBytes,
                plan.outputBytes);
  }
}

} // namespace
} // namespace gpurepro::launcher
