// What earlier releases stored opens whole.
#include "reproducer/case/storage.h"
#include "reproducer/case/zip.h"
#include "tests/support/cases.h"

namespace gpurepro::test {
namespace {

/// True when all that `old` says is in `now`.
bool holdsAllOf(const json::Value &now, const json::Value &old) {
  if (!old.getAsObject() || !now.getAsObject())
    return printJson(now) == printJson(old);
  return llvm::all_of(*old.getAsObject(), [&](const auto &entry) {
    const json::Value *kept = now.getAsObject()->get(entry.first);
    return kept && holdsAllOf(*kept, entry.second);
  });
}

using Formats = CaseTest;

TEST_F(Formats, ABundleOfFormat1OpensWholeAndGoesOn) {
  for (const char *name : {"kernel.zip", "source.zip"}) {
    Path bundle = sourcePath("tests/data/format-1") / name;
    Files stored = must(readZip(bundle));
    Files read = caseFiles(must(loadCase(bundle, Isolation::Namespaces)));
    EXPECT_TRUE(
        holdsAllOf(must(json::parse(read["case.json"])), must(json::parse(stored["case.json"]))));
    for (const auto &[file, contents] : stored)
      if (file.starts_with("input/") || file.starts_with("reduced/") ||
          file.starts_with("stage/")) {
        EXPECT_EQ(read[file], contents);
      }
    EXPECT_EQ(at(line({"replay", bundle}), "reproduced"), "true");
  }
}

} // namespace
} // namespace gpurepro::test
