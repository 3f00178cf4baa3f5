// A row's pattern is tried only on lines that hold one of its cues, so a missing cue hides matches.
#include "reproducer/diagnostics/clue.h"
#include "reproducer/log/build_systems.h"
#include "reproducer/log/dumps.h"
#include "reproducer/log/wrappers/wrappers.h"
#include "tests/support/harness.h"

namespace gpurepro::test {
namespace {

/// The distinct lines of the sample logs, unwrapped.
std::set<std::string> sampleLines() {
  std::vector<Path> logs = globPaths(sourcePath("tests/data/forms") / "*.log");
  llvm::append_range(logs, globPaths(sourcePath("tests/data/cases") / "*/build.log"));
  logs.push_back(sourcePath("tests/data/combinations.txt"));
  std::set<std::string> lines;
  for (const Path &log : logs) {
    Block block(must(readFile(log)), 1);
    unwrap(block);
    for (const Line &line : block.lines)
      if (!line.text.starts_with("=> ")) // An expected result in combinations.txt.
        lines.insert(line.text.trim().str());
  }
  return lines;
}

/// A rule that only overrules others uses its cues to narrow its pattern, on purpose.
bool needsCues(const Rule &rule) { return rule.facts.weight != Weight::Nothing; }
bool needsCues(const auto &) { return true; }

void expectCuesCoverPatterns(const auto &table) {
  size_t matches = 0;
  for (const std::string &line : sampleLines())
    for (auto [index, row] : llvm::enumerate(table.rows))
      if (needsCues(row) && row.pattern.foundIn(line)) {
        ++matches;
        EXPECT_TRUE(llvm::is_contained(table.finder.rowsIn(line), index))
            << "no cue of " << row.cues << " in: " << line;
      }
  EXPECT_GT(matches, 0U);
}

TEST(Cues, CoverTheDiagnosticPatterns) { expectCuesCoverPatterns(ruleTable()); }
TEST(Cues, CoverTheBuildSystemPatterns) { expectCuesCoverPatterns(buildTable()); }
TEST(Cues, CoverTheDumpPatterns) { expectCuesCoverPatterns(dumpTable()); }

} // namespace
} // namespace gpurepro::test
