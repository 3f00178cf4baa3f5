#include "reproducer/diagnostics/signature.h"
#include "tests/support/harness.h"

#include <csignal>

namespace gpurepro::test {
namespace {

bool sameMessage(const char *left, const char *right) {
  return sameFailure({.message = left}, {.message = right});
}

TEST(Signature, IgnoresWhatDiffersBetweenRunsOfOneBug) {
  EXPECT_TRUE(sameMessage("Undefined reference to 'f' in 'obj/a.o'",
                          "Undefined reference to 'f' in 'k.cubin'"));
  EXPECT_TRUE(sameMessage("Unsupported .version 8.7; current version is '8.0'",
                          "Unsupported .version 8.7; current version is '8.4'"));
  EXPECT_TRUE(sameMessage("‘x’ has incomplete type", "'x' has incomplete type"));
  EXPECT_TRUE(sameMessage("UNREACHABLE executed at /a/ISel.cpp:12!",
                          "UNREACHABLE executed at /b/ISel.cpp:99!"));
  EXPECT_TRUE(sameMessage("Cannot select: 0x55d0c0ffee10: i128 = urem t3, t4",
                          "Cannot select: t9: i128 = urem t1, t2"));
}

TEST(Signature, KeepsWhatTellsTwoBugsApart) {
  EXPECT_FALSE(sameMessage("Unsupported gpu architecture 'compute_70'",
                           "Unsupported gpu architecture 'compute_75'"));
  EXPECT_FALSE(sameMessage("Unsupported .version 8.7; current version is '8.0'",
                           "Unsupported .version 8.5; current version is '8.0'"));
  EXPECT_FALSE(sameMessage("Unknown option '-image'", "Unknown option '-imago'"));
  EXPECT_FALSE(sameMessage("Cannot select: t9: i128 = urem t1, t2",
                           "Cannot select: t9: i128 = sdiv t1, t2"));
  EXPECT_FALSE(sameMessage("a/x.h: No such file or directory", "a/y.h: No such file or directory"));
}

TEST(Signature, ComparesBareCrashesByWhatBothKnow) {
  Signature crash = {.kind = FailureKind::Crash, .bare = true, .signal = SIGSEGV};
  Signature inPtxas = crash, inCicc = crash, aborted = crash, inPass = crash, inOtherPass = crash;
  inPtxas.stage = Stage::Ptxas;
  inCicc.stage = Stage::Cicc;
  aborted.signal = SIGABRT;
  inPass.pass = "Branch relaxation pass";
  inOtherPass.pass = "SROA";
  EXPECT_TRUE(sameFailure(crash, inPtxas));
  EXPECT_FALSE(sameFailure(completeSignature(crash, inPtxas), inCicc));
  EXPECT_FALSE(sameFailure(crash, aborted));
  EXPECT_FALSE(sameFailure(inPass, inOtherPass));
  EXPECT_FALSE(sameFailure(crash, {.kind = FailureKind::Crash, .message = "Broken module"}));
}

TEST(Signature, AddressesOfAnyLengthAreIgnored) {
  auto message = [](const std::string &address) {
    return comparableMessage("Cannot select: " + address + ": i128 = urem " + address + ", t3");
  };
  for (const char *address : {"0x1c2d3e8", "0x2a4f6b10", "0x7ffd1c2d3e80"})
    EXPECT_EQ(message(address), message("0x55d0c0de1230"));
}

} // namespace
} // namespace gpurepro::test
