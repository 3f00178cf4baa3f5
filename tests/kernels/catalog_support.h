// What the tests of kernels share.
#pragma once

#include "kernels/catalog/catalog.h"
#include "reproducer/replay/verdict.h"
#include "tests/support/harness.h"

namespace gpurepro::test {

inline kernels::Kernel kernelNamed(StringRef name) {
  return must(kernels::selectKernels({name.str()})).front();
}

/// Every `step`th kernel; all of them where GPUREPRO_WHOLE_CATALOG is set.
inline std::vector<kernels::Kernel> sampledCatalog(size_t step) {
  if (!environmentValue("GPUREPRO_WHOLE_CATALOG").empty())
    step = 1;
  std::vector<kernels::Kernel> sample;
  for (size_t index = 0; index < kernels::catalog().size(); index += step)
    sample.push_back(kernels::catalog()[index]);
  return sample;
}

inline void expectAllPass(const std::vector<kernels::Kernel> &kernels,
                          const std::vector<Outcome> &outcomes) {
  ASSERT_EQ(outcomes.size(), kernels.size());
  for (size_t index = 0; index < kernels.size(); ++index)
    EXPECT_TRUE(outcomes[index].passed())
        << kernels[index].name() << ": " << outcomes[index].unavailable
        << abbreviate(outcomes[index].output, 400);
}

/// The gpu.module in one of this repository's logs, or in a public one.
std::string dumpIn(const Path &log);
std::string exampleDump();

/// `text` with its one occurrence of `from` replaced.
std::string replaced(std::string text, StringRef from, StringRef to);

} // namespace gpurepro::test
