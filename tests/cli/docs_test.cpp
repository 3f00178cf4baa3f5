// A page's `sh` blocks are run, in order, in one folder. Its `console` blocks need what a test
// cannot have, such as a GPU or root; their gpurepro commands are checked against the parser.
#include "backends/support/regex.h"
#include "tests/support/cases.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro::test {
namespace {

using ::testing::HasSubstr;

Strings pages() {
  Strings names = {"README.md"};
  for (const Path &page : listFolder(sourcePath("docs")))
    names.push_back("docs" / page.filename());
  return names;
}

Strings blocksOf(StringRef page, const std::string &language) {
  return allGroups(page, RE2("(?s)\n```" + language + "\n(.*?\n)```"));
}

class Docs : public CaseTest, public ::testing::WithParamInterface<std::string> {
protected:
  const std::string page = must(readFile(sourcePath(GetParam())));
};

TEST_P(Docs, CommandsRun) {
  ASSERT_EQ(run({"cp", "-r", sourcePath("examples"), "."}).status, 0);
  // The README's example has a test of its own below, and benchmarks take too long for a test.
  EXPECT_EQ(blocksOf(page, "sh").empty(),
            GetParam() == "README.md" || GetParam() == "docs/benchmarks.md");
  Ran ran =
      run({"sh", "-exc", llvm::join(blocksOf(page, "sh"), "")},
          {"PATH=" + gpureproProgram().parent_path().string() + ":" + environmentValue("PATH")});
  EXPECT_EQ(ran.status, 0) << ran.out << ran.err;
  // These pages show what their commands print, shortened.
  if (llvm::is_contained({"logs", "reduction", "reference", "safety"}, Path(GetParam()).stem()))
    for (const std::string &shown : splitList(blocksOf(page, "text").at(0), '\n'))
      EXPECT_THAT(ran.out, HasSubstr(shown));
  // A block of no language, or an indented one, would escape these checks.
  EXPECT_EQ(2 * allGroups(page, RE2("(?m)^```(sh|console|text|toml)$")).size(),
            StringRef(page).count("```"));
  EXPECT_FALSE(occurs(page, RE2("\n\n    gpurepro")));

  for (const std::string &command : allGroups(llvm::join(blocksOf(page, "console"), ""),
                                              RE2(R"((?m)(?:^|[ /])gpurepro ([^#'\n]*))"))) {
    Strings before = {"--complete"};
    for (const std::string &word : splitCommand(command)) {
      if (word == "--")
        break;
      before.push_back(word);
      if (word.starts_with('-')) {
        EXPECT_THAT(splitList(gpurepro(before).out, '\n'), ::testing::Contains(word)) << command;
      }
    }
  }
}

TEST_P(Docs, LinksLeadSomewhere) {
  for (StringRef link : allGroups(page, RE2(R"(\]\(([^):]+)\))"))) {
    auto [file, anchor] = link.split('#');
    std::string target =
        file.empty() ? page : must(readFile(sourcePath(GetParam()).parent_path() / file.str()));
    Strings anchors = {""};
    for (std::string heading : allGroups(target, RE2("(?m)^#+ (.*)"))) {
      RE2::GlobalReplace(&heading, R"([^\w -])", "");
      anchors.push_back(llvm::join(splitList(StringRef(heading).lower(), ' '), "-"));
    }
    EXPECT_THAT(anchors, ::testing::Contains(anchor.str())) << link.str();
  }
}

INSTANTIATE_TEST_SUITE_P(Page, Docs, ::testing::ValuesIn(pages()),
                         [](const auto &page) { return Path(page.param).stem().string(); });

using Readme = CaseTest;

TEST_F(Readme, ShowsWhatItsExamplePrints) {
  std::string page = must(readFile(sourcePath("README.md")));
  Ran ran = gpurepro({sourcePath(firstGroup(page, RE2(R"(scripts/gpurepro (\S+))"))), "--toolchain",
                      "cuda@12.9", "--toolchain", "cuda@13.0"});
  // Which other releases are in the timeline depends on those installed.
  for (const std::string &shown : splitList(blocksOf(page, "text").at(0), '\n'))
    if (!StringRef(shown).contains(" tried)") && !shown.starts_with("Timeline")) {
      EXPECT_THAT(ran.out, HasSubstr(shown));
    }
}

} // namespace
} // namespace gpurepro::test
