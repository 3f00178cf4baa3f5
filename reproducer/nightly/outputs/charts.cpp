#include "reproducer/nightly/outputs/figures.h"

#include "llvm/Support/FormatVariadic.h"

namespace gpurepro::nightly {
namespace {

constexpr std::array stacked = {Status::Known, Status::Flaky, Status::Lost, Status::Fixed,
                                Status::New};

/// One unit for each night, stretched to the page's width. A young history is not drawn as a few
/// wide blocks.
class NightAxis {
public:
  explicit NightAxis(const ReportView &view)
      : view(view), first(view.nights.begin()->first),
        nights(view.nights.rbegin()->first - first + 1) {}

  std::string bar(const std::string &style, NightNumber from, NightNumber to, double top,
                  double height, const std::string &title) const {
    from = std::max(from, first);
    double gap = nights > 120 ? 0 : 0.12;
    return llvm::formatv(R"(<rect class="{0}" x="{1}" width="{2:F2}" y="{3:F2}" height="{4:F2}">)"
                         "<title>{5}</title></rect>",
                         style, from - first, to - from + 1 - gap, top, height, title);
  }

  std::string chart(const char *style, const std::string &label, const std::string &bars) const {
    constexpr int64_t fewestNights = 30;
    return llvm::formatv(
        R"(<div style="width:{0}%"><svg class="{1}" role="img" aria-label="{2}" viewBox="0 0 {3} 100")"
        R"( preserveAspectRatio="none">{4}</svg></div>)",
        100 * nights / std::max(nights, fewestNights), style, label, nights, bars);
  }

  std::string dateAt(NightNumber night) const {
    return dateOf(view.nights.lower_bound(night)->second);
  }

private:
  const ReportView &view;
  NightNumber first;
  int64_t nights;
};

uint64_t notable(const NightRecord &night) {
  uint64_t cells = 0;
  for (Status status : stacked)
    cells += night.count(status);
  return cells;
}

} // namespace

std::string trendChart(const ReportView &view) {
  constexpr double base = 94, leastHeight = 2;
  NightAxis axis(view);
  uint64_t most = 0;
  for (const auto &[number, night] : view.nights)
    most = std::max(most, notable(night));
  std::string bars, legend;
  for (Status status : stacked)
    legend += "<span class=\"chip " + spell(status) + "\">" + spell(status) + "</span>";
  for (const auto &[number, night] : view.nights) {
    std::string title = dateOf(night) + ": " + tallyLine(night);
    Status verdict = night.count(Status::New) ? Status::New
                     : night.missing          ? Status::Lost
                                              : Status::Pass;
    bars += axis.bar(spell(verdict), number, number, base + 1, 99 - base, title);
    double top = base;
    for (Status status : stacked)
      if (night.count(status)) {
        double height = leastHeight + (base - leastHeight * stacked.size()) *
                                          static_cast<double>(night.count(status)) / most;
        bars += axis.bar(spell(status), number, number, top -= height, height, title);
      }
  }
  return axis.chart("trend", "Cells that did not simply pass, by night", bars) + "<p class=note>" +
         legend + counted(view.nights.size(), "night") + ", from " + axis.dateAt(0) + " to " +
         dateOf(view.tonight()) + ". The tallest bar is " + counted(most, "cell") +
         "; the line below is each night's verdict.</p>\n";
}

std::string nightsStrip(const ReportView &view, const ShownFailure &failure) {
  if (failure.streaks.empty())
    return "";
  NightAxis axis(view);
  NightNumber tonight = view.nights.rbegin()->first;
  std::string bars = axis.bar("skipped", 0, tonight, 0, 100, "not seen");
  for (auto [first, last, cells] : failure.streaks)
    bars += axis.bar(
        failure.status == Status::New && last == tonight ? "new" : "known", first, last, 0, 100,
        axis.dateAt(first) + " to " + axis.dateAt(last) + ": " + counted(cells, "cell"));
  return axis.chart("strip", "The nights on which it showed", bars) +
         "<span class=note>first seen " + axis.dateAt(failure.streaks.front().first) + ", last " +
         axis.dateAt(failure.streaks.back().last) + "</span>";
}

} // namespace gpurepro::nightly
