// The changes alone, in Markdown that fits a CI job's page.
#include "reproducer/nightly/outputs/view.h"
#include "reproducer/report/markdown.h"

namespace gpurepro::nightly {
namespace {

constexpr size_t mostItems = 20, mostCells = 8;

std::string bullet(StringRef text) { return "- " + plain(text) + "\n"; }

std::string andMore(size_t count, size_t shown) {
  return count > shown ? bullet("and " + std::to_string(count - shown) + " more") : "";
}

std::string newFailure(const ShownFailure &failure) {
  std::string text = "\n### " + plain(failure.message) + "\n\n" + fenced(failure.diagnostic) + "\n";
  for (const std::string &boundary : failure.boundaries)
    text += bullet("It " + boundary + ".");
  for (const std::string &workaround : failure.workarounds)
    text += bullet("Workaround: " + workaround);
  text += bullet(failure.bundleLink.empty() ? "No bundle: " + failure.trouble
                                            : "Bundle: " + failure.bundleLink);
  for (const ShownCell *cell : llvm::ArrayRef(failure.cells).take_front(mostCells))
    text += bullet(spell(cell->status) + ": " + cell->place());
  return text + andMore(failure.cells.size(), mostCells);
}

/// A line for each failure that has cells of this status.
std::string section(const ReportView &view, Status status, const std::string &title) {
  std::string text;
  size_t count = 0;
  auto hasStatus = [&](const ShownCell *cell) { return cell->status == status; };
  for (const ShownFailure &failure : view.failures)
    if (size_t cells = llvm::count_if(failure.cells, hasStatus); cells && ++count <= mostItems)
      text += bullet(counted(cells, "cell") + (cells > 1 ? ", such as " : ": ") +
                     (*llvm::find_if(failure.cells, hasStatus))->place() + ": " + failure.message);
  return count ? "\n## " + title + "\n\n" + text + andMore(count, mostItems) : "";
}

} // namespace

std::string summaryText(const ReportView &view) {
  std::string text = reportMark + ("\n# gpurepro nightly: " + plain(view.headline())) + "\n\n" +
                     dateOf(view.tonight()) + ": " + tallyLine(view.tonight()) + ".\n";
  if (!view.missing.empty())
    text += "\n## Lost\n\n";
  for (const MissingInput &input : llvm::ArrayRef(view.missing).take_front(mostItems))
    text += bullet("Lost " + input.what + ": " + input.why);
  text += andMore(view.missing.size(), mostItems);
  size_t fresh = 0;
  for (const ShownFailure &failure : view.failures)
    if (failure.status == Status::New && ++fresh <= mostItems)
      text += (fresh == 1 ? "\n## New\n" : "") + newFailure(failure);
  if (fresh > mostItems)
    text += "\n" + counted(fresh - mostItems, "more new failure") + ": see " + pageFile + ".\n";
  return text + section(view, Status::Fixed, "Fixed") + section(view, Status::Flaky, "Flaky") +
         section(view, Status::Known, "Known");
}

} // namespace gpurepro::nightly
