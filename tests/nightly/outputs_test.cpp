// The reports, read by a real browser and a real XML parser.
#include "kernels/catalog/catalog.h"
#include "reproducer/nightly/outputs/outputs.h"
#include "tests/nightly/support.h"

namespace gpurepro::nightly {
namespace {

using namespace test;
using ::testing::HasSubstr;
using ::testing::Not;

class NightlyOutputs : public FolderTest {
protected:
  /// A night on which everything passed, and then `results`.
  void report(Results results, const Settings &settings = {}) {
    Results passing = {results.cells};
    for (Cell &cell : passing.cells) {
      cell.result = Result::Pass;
      cell.evidence.reset();
    }
    History history;
    compare(history, {}, passing, 0);
    Night night = compare(history, {}, std::move(results), 0);
    Settings here = settings;
    here.outputFolder = path();
    must(writeOutputs(here, night, history));
  }

  /// The page as Chromium parsed it.
  std::string document() const {
    Ran ran = run({"chromium", "--headless", "--no-sandbox", "--disable-gpu",
                   "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
                   "--user-data-dir=" + path("profile").string(), "--dump-dom",
                   "file://" + path(pageFile).string()});
    EXPECT_EQ(ran.status, 0) << ran.err;
    return ran.out;
  }

  std::string xpath(const std::string &query) const {
    Ran ran = run({"xmllint", "--nonet", "--xpath", query, junitFile});
    EXPECT_EQ(ran.status, 0) << ran.err;
    return StringRef(ran.out).rtrim('\n').str();
  }
};

TEST_F(NightlyOutputs, MarkupInADiagnosticStaysText) {
  const std::string markup = R"(</pre></details><script>x()</script><img src=x onerror="y">)"
                             R"( ]]></failure><!-- &amp; ' ``` [a](b))";
  Cell cell = cellOn("cuda@13.0", markup, "\"><img src=name>");
  cell.kind = CellKind::Case;
  cell.label = "<img src=folder>";
  cell.evidence->output += "\x1b[31m\x01\xff\xef\xbf\xbf\n```\n<img src=after>\n";
  report({{cell}, {{"<img src=lost>", markup}}});

  // Chromium writes text back escaped, and the attributes' too, which this leaves out.
  std::string page = document();
  EXPECT_THAT(page, HasSubstr("<pre>ptxas fatal   : &lt;/pre&gt;&lt;/details&gt;&lt;script&gt;"));
  EXPECT_THAT(page, HasSubstr("<title>gpurepro nightly: 1 new failure</title>"));
  EXPECT_THAT(page, Not(HasSubstr("<img src=\"")));
  EXPECT_THAT(page, Not(HasSubstr("<script")));

  EXPECT_EQ(xpath("string(//failure/@message)"), markup);
  EXPECT_EQ(xpath("string(//error/@message)"), markup);
  EXPECT_EQ(xpath("count(//*)"), "7");

  std::string summary = read(summaryFile);
  auto [before, rest] = StringRef(summary).split("\n````\n");
  std::string outsideCode = before.split('\n').second.str() + rest.split("\n````\n").second.str();
  EXPECT_THAT(outsideCode, HasSubstr("\\[a\\](b)"));
  EXPECT_THAT(outsideCode, Not(HasSubstr("<")));
}

TEST_F(NightlyOutputs, ALargeMatrixIsFoldedByOpAndShownWhole) {
  Results results;
  for (const char *toolchain : {"cuda@12.6", "cuda@12.8", "cuda@12.9", "cuda@13.0"})
    for (const char *arch : {"sm_75", "sm_80", "sm_86", "sm_90"})
      for (const kernels::Kernel &kernel : kernels::catalog()) {
        bool fails = kernel.name() == "less_f32_i1" && StringRef(toolchain) == "cuda@13.0";
        results.cells.emplace_back(cellOn(toolchain, fails ? "A" : "", kernel.name())).id.arch =
            arch;
      }
  size_t cells = results.cells.size();
  report(results);
  std::string page = document();
  auto [folded, whole] = StringRef(page).split("<summary>All ");
  EXPECT_THAT(folded.str(), HasSubstr("<tbody>\n<tr><th>less</th>")) << "the failing op is first";
  EXPECT_EQ(folded.count("<td class=\"new\""), 4);
  EXPECT_EQ(whole.count("<td class=\"new\""), 4);
  EXPECT_EQ(whole.count("<td class=\"pass\""), cells - 4);
  EXPECT_THAT(read(summaryFile), HasSubstr("\n1970-01-01: 4 new"));
  EXPECT_LT(read(pageFile).size(), 400'000);
  EXPECT_EQ(xpath("count(//testcase)"), std::to_string(cells));
  EXPECT_EQ(xpath("string(/testsuites/@failures)"), "4");
}

TEST_F(NightlyOutputs, NamesTokensAndTheUsersSourceStayOut) {
  Cell cell = cellOn("cuda@13.0", "Cannot open /home/mlopez/x for mlopez at 10.1.2.3 with ghp_" +
                                      std::string(30, 'q'));
  cell.label = "/home/mlopez/cuda";
  cell.evidence->output += "  int tradeSecret;\n";
  cell.evidence->quotesSource = true;
  Results results = {{cell}, {{"/home/mlopez/rocm", "/home/mlopez/rocm is gone"}}};
  report(results);
  for (const char *file : {pageFile, junitFile, summaryFile}) {
    EXPECT_THAT(read(file), HasSubstr("Cannot open"));
    for (const char *secret : {"mlopez", "10.1.2.3", "qqqq", "tradeSecret"})
      EXPECT_THAT(read(file), Not(HasSubstr(secret))) << file;
  }
  report(results, {.includeSource = true});
  EXPECT_THAT(read(pageFile), HasSubstr("tradeSecret"));
}

} // namespace
} // namespace gpurepro::nightly
