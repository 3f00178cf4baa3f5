#include "tests/kernels/catalog_support.h"

#include "reproducer/log/scan.h"

namespace gpurepro::test {

std::string dumpIn(const Path &log) { return must(scanLog(log)).failures.at(0).dumps.at(0).text; }

std::string exampleDump() { return dumpIn(sourcePath("examples/tensorflow-fatbinary.log")); }

std::string replaced(std::string text, StringRef from, StringRef to) {
  EXPECT_EQ(StringRef(text).count(from), 1U) << from.str();
  return text.replace(text.find(from), from.size(), to.str());
}

} // namespace gpurepro::test
