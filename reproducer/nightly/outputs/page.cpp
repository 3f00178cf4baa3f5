// One HTML file that loads nothing and runs no script.
#include "reproducer/nightly/outputs/figures.h"

#include "llvm/Support/Base64.h"

namespace gpurepro::nightly {
namespace {

constexpr size_t mostFailures = 300, mostCells = 12, mostEmbeddedBytes = 4 << 20;

constexpr const char *head = R"(<html lang=en>
<meta charset=utf-8>
<meta http-equiv=Content-Security-Policy content="default-src 'none'; style-src 'unsafe-inline'">
<meta name=viewport content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; --ink: #1c2128; --dim: #59636e; --paper: #fff; --rule: #d8dee4;
  --shade: #f3f5f7; --pass: #cdebd3; }
@media (prefers-color-scheme: dark) { :root { --ink: #e6edf3; --dim: #9aa4af; --paper: #0f141a;
  --rule: #323a44; --shade: #1b222b; --pass: #1d4429; } }
body { font: 15px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--paper);
  max-width: 1280px; margin: 0 auto; padding: 16px 24px 48px; overflow-wrap: anywhere; }
h1 { margin: 0 0 8px; } h2 { margin: 28px 0 8px; font-size: 18px; } p { margin: 6px 0; }
.note, dt { color: var(--dim); font-size: 13px; }
.new, .known, .fixed, .flaky, .lost, .pass, .skipped { background: var(--c); fill: var(--c); }
.new { --c: #cf222e; color: #fff; } .known { --c: #e8b4ad; color: #57140f; }
.fixed { --c: #0969da; color: #fff; } .flaky { --c: #f2c744; color: #3d2e00; }
.lost { --c: #8250df; color: #fff; } .pass { --c: var(--pass); }
.skipped { --c: var(--shade); color: var(--dim); }
.chip { display: inline-block; padding: 1px 9px; margin: 0 4px 3px 0; border-radius: 4px;
  font-size: 13px; }
.card { border: 1px solid var(--rule); border-radius: 6px; padding: 8px 14px; margin: 8px 0; }
.card:target { outline: 2px solid #0969da; } summary { cursor: pointer; }
dl { display: grid; grid-template-columns: 96px minmax(0, 1fr); gap: 6px 12px; margin: 10px 0 4px; }
dd { margin: 0; } dt { padding-top: 2px; }
pre { margin: 0; padding: 8px; background: var(--shade); white-space: pre-wrap; font-size: 13px;
  max-height: 20em; overflow: auto; }
svg { display: block; width: 100%; } .trend { height: 120px; } .strip { height: 12px; margin-top: 5px; }
.map { overflow: auto; max-height: 80vh; margin: 6px 0; }
table { border-spacing: 2px; font-size: 12px; white-space: nowrap; }
thead, tbody th { position: sticky; background: var(--paper); } thead { top: 0; z-index: 1; }
thead th { padding: 0 4px; font-weight: 400; }
thead th[colspan] { font-weight: 600; border-bottom: 2px solid var(--rule); }
tbody th { left: 0; text-align: right; font-weight: 400; padding-right: 6px; }
td { min-width: 44px; text-align: center; border-radius: 2px; padding: 0 3px; }
td a { display: block; color: inherit; text-decoration: none; }
</style>
)";

std::string chip(Status status, StringRef text) {
  return "<span class=\"chip " + spell(status) + "\">" + escaped(text) + "</span>";
}

std::string entry(const char *label, const std::string &html) {
  return html.empty() ? "" : std::string("<dt>") + label + "<dd>" + html + "\n";
}

std::string linesOf(const Strings &texts) {
  std::string html;
  for (const std::string &text : texts)
    html += "<div>" + escaped(text) + "</div>";
  return html;
}

std::string timelineOf(const ShownFailure &failure) {
  std::string html;
  for (const auto &[toolchain, verdict] : failure.timeline)
    html += verdict == Verdict::Pass ? chip(Status::Pass, "✓ " + toolchain)
            : verdict == Verdict::Reproduced
                ? chip(Status::Known, "× " + toolchain)
                : chip(verdict == Verdict::Flaky ? Status::Flaky : Status::Skipped,
                       toolchain + ": " + spell(verdict));
  return html + linesOf(failure.boundaries);
}

std::string cellsOf(const ShownFailure &failure) {
  std::string html;
  for (const ShownCell *cell : llvm::ArrayRef(failure.cells).take_front(mostCells))
    html += chip(cell->status, signOf(cell->status) + (" " + cell->place()));
  if (failure.cells.size() > mostCells)
    html += "and " + std::to_string(failure.cells.size() - mostCells) + " more";
  return html;
}

/// Bundles travel inside the page while there is `room`, so that it can be mailed alone.
std::string bundleOf(const ShownFailure &failure, size_t &room) {
  if (failure.bundle.empty())
    return escaped(failure.trouble);
  std::string link = escaped(failure.bundleLink);
  std::optional<std::string> zip = readFileIfAny(failure.bundle);
  if (!zip || zip->size() > room)
    return "<a href=\"./" + link + "\">" + link + "</a>";
  room -= zip->size();
  return "<a download=repro.zip href=\"data:application/zip;base64," + llvm::encodeBase64(*zip) +
         "\">Download repro.zip</a> <span class=note>also at " + link + "</span>";
}

std::string cardOf(const ReportView &view, const ShownFailure &failure, size_t &room) {
  return "<details class=card id=failure-" + std::to_string(failure.id) +
         (failure.status == Status::New ? " open" : "") + "><summary>" +
         chip(failure.status, spell(failure.status)) + "<b>" + escaped(failure.message) +
         "</b> <span class=note>" + counted(failure.cells.size(), "cell") +
         "</span></summary><dl>" + entry("Releases", timelineOf(failure)) +
         entry("Nights", nightsStrip(view, failure)) +
         entry("Diagnostic", "<pre>" + escaped(failure.diagnostic) + "</pre>") +
         entry("Workarounds", linesOf(failure.workarounds)) +
         entry("Bundle", bundleOf(failure, room)) + entry("Cells", cellsOf(failure)) +
         "</dl></details>\n";
}

std::string heading(const ReportView &view) {
  const NightRecord &tonight = view.tonight();
  std::string html = "<title>gpurepro nightly: " + escaped(view.headline()) +
                     "</title>\n<p class=note>gpurepro nightly, " + dateOf(tonight) + ": " +
                     counted(tonight.cells, "cell") + ", " + std::to_string(tonight.cached) +
                     " unchanged</p>\n<h1>" + escaped(view.headline()) + "</h1>\n<p>";
  for (Status status : {Status::New, Status::Fixed, Status::Known, Status::Flaky, Status::Lost,
                        Status::Pass, Status::Skipped})
    if (tonight.count(status))
      html += chip(status, signOf(status) + (" " + std::to_string(tonight.count(status))) + " " +
                               spell(status));
  for (const MissingInput &input : view.missing)
    html += "\n<p>" + chip(Status::Lost, "lost") + "<b>" + escaped(input.what) +
            "</b>: " + escaped(input.why);
  return html + "</p>\n";
}

} // namespace

std::string pageText(const ReportView &view) {
  constexpr size_t mostAboveTheMap = 8;
  std::string above, below;
  std::set<FailureId> linked;
  size_t room = mostEmbeddedBytes;
  for (const ShownFailure &failure : llvm::ArrayRef(view.failures).take_front(mostFailures)) {
    linked.insert(failure.id);
    bool isChange = failure.status != Status::Known && linked.size() <= mostAboveTheMap;
    (isChange ? above : below) += cardOf(view, failure, room);
  }
  if (view.failures.size() > mostFailures)
    below += "<p>and " + std::to_string(view.failures.size() - mostFailures) + " more, in " +
             junitFile + "</p>\n";
  return std::string("<!DOCTYPE html>\n") + reportMark + head + heading(view) + above +
         "<h2>Trend</h2>\n" + trendChart(view) + heatMaps(view, linked) +
         (below.empty() ? ""
                        : "<h2>" + std::string(above.empty() ? "Known" : "Other") +
                              " failures</h2>\n" + below) +
         "</html>\n";
}

} // namespace gpurepro::nightly
