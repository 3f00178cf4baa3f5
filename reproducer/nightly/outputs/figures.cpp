// The data for the page's heat maps (map.mustache) and charts (chart.mustache).
#include "kernels/catalog/catalog.h"
#include "reproducer/nightly/outputs/view.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Chrono.h"
#include "llvm/Support/FormatVariadic.h"

namespace gpurepro::nightly {
namespace {

/// One square of a heat map shows its most important status, and how many of its cells have it.
json::Value squareOf(const ReportCells &cells, const std::set<FailureId> &linked) {
  if (cells.empty())
    return json::Object();
  const ReportCell &worst = **std::ranges::max_element(cells, {}, &ReportCell::status);
  size_t alike = std::ranges::count(cells, worst.status, &ReportCell::status);
  if (worst.status == Status::Pass && alike == cells.size())
    return false;
  std::string text = signOf(worst.status);
  if (cells.size() > 1 && worst.status != Status::Skipped)
    text += " " + std::to_string(alike) + "/" + std::to_string(cells.size());
  json::Object square{{"status", spell(worst.status)}, {"text", text}};
  if (worst.status != Status::Pass)
    square["title"] =
        jsonText(worst.reason.empty() ? worst.place() : abbreviate(worst.reason, 200));
  if (linked.contains(worst.failure))
    square["link"] = std::to_string(worst.failure);
  return square;
}

/// Rows are ordered by their most important status. `rowNames` folds several cell names into a row.
json::Object heatMap(const ReportCells &cells, const std::set<FailureId> &linked,
                     const llvm::StringMap<std::string> &rowNames = {}) {
  struct Row {
    StringRef name;
    Status worst = Status::Pass;
    std::map<std::pair<StringRef, StringRef>, ReportCells> squares;
  };
  llvm::MapVector<StringRef, llvm::SetVector<StringRef>> columns;
  std::map<StringRef, Row> byName;
  for (const ReportCell *cell : cells) {
    // Each case has its own architectures, so cases get one column per toolchain.
    StringRef arch = cell->kind == CellKind::Case ? StringRef("") : cell->arch;
    columns[cell->toolchain].insert(arch);
    auto folded = rowNames.find(cell->name);
    StringRef name = folded == rowNames.end() ? cell->name : folded->second;
    Row &row = byName.try_emplace(name, name).first->second;
    row.worst = std::max(row.worst, cell->status);
    row.squares[{cell->toolchain, arch}].push_back(cell);
  }
  json::Array toolchains, archs, rows;
  for (const auto &[toolchain, own] : columns) {
    toolchains.push_back(json::Object{{"name", toolchain}, {"span", std::to_string(own.size())}});
    archs.insert(archs.end(), own.begin(), own.end());
  }
  std::vector<Row> sorted;
  std::ranges::move(llvm::make_second_range(byName), std::back_inserter(sorted));
  std::ranges::stable_sort(sorted, std::greater(), &Row::worst);
  for (Row &row : sorted) {
    json::Array squares;
    for (const auto &[toolchain, own] : columns)
      for (StringRef arch : own)
        squares.push_back(squareOf(row.squares[{toolchain, arch}], linked));
    rows.push_back(json::Object{{"name", row.name.str()}, {"squares", std::move(squares)}});
  }
  return json::Object{{"kernels", counted(rows.size(), "kernel")},
                      {"toolchains", std::move(toolchains)},
                      {"archs", std::move(archs)},
                      {"rows", std::move(rows)}};
}

/// A chart with one unit of width for each night in the history, and a height of 100.
struct Chart {
  const History &history;
  NightNumber first = history.nights.begin()->first, last = history.nights.rbegin()->first;
  int64_t nights = last - first + 1;
  json::Array bars;

  void addBar(Status status, NightNumber from, NightNumber to, double top, double height,
              std::string title) {
    from = std::max(from, first);
    double gap = nights > 120 ? 0 : 0.12;
    auto fixed = [](double value) { return llvm::formatv("{0:F2}", value).str(); };
    bars.push_back(json::Object{{"status", spell(status)},
                                {"x", std::to_string(from - first)},
                                {"width", fixed(to - from + 1 - gap)},
                                {"y", fixed(top)},
                                {"height", fixed(height)},
                                {"title", std::move(title)}});
  }

  std::string dateAt(NightNumber night) const {
    return dateOf(history.nights.lower_bound(night)->second);
  }

  json::Object finish(const char *style, const char *label, NightNumber from, NightNumber to) {
    // A short history takes part of the page's width, so that its bars stay narrow.
    constexpr int64_t nightsInFullWidth = 30;
    return json::Object{
        {"style", style},
        {"label", label},
        {"span", std::to_string(nights)},
        {"percent", std::to_string(100 * nights / std::max(nights, nightsInFullWidth))},
        {"from", dateAt(from)},
        {"to", dateAt(to)},
        {"bars", std::move(bars)}};
  }
};

} // namespace

const char *signOf(Status status) {
  constexpr std::array signs = {"–", "", "✓", "×", "~", "?", "!"};
  static_assert(signs.size() == spellings(Status{}).size());
  return signs[static_cast<size_t>(status)];
}

std::string dateOf(const NightRecord &night) {
  return llvm::formatv("{0:%F}", llvm::sys::toUtcTime(night.time));
}

void addHeatMaps(json::Object &page, const std::vector<ReportCell> &cells,
                 const std::set<FailureId> &linked) {
  constexpr size_t mostUnfolded = 40;
  ReportCells kernels, cases;
  for (const ReportCell &cell : cells)
    if (cell.kind != CellKind::Log)
      (cell.kind == CellKind::Case ? cases : kernels).push_back(&cell);
  if (!cases.empty())
    page["caseMap"] = heatMap(cases, linked);
  if (kernels.empty())
    return;
  page["kernelMap"] = heatMap(kernels, linked);
  if (page.getObject("kernelMap")->getArray("rows")->size() <= mostUnfolded)
    return;
  llvm::StringMap<std::string> ops;
  for (const kernels::Kernel &kernel : kernels::catalog())
    ops[kernel.name()] = kernel.op->name;
  page["opMap"] = heatMap(kernels, linked, ops);
}

json::Object trendChart(const History &history) {
  constexpr double base = 94, leastHeight = 2;
  const std::vector stacked = {Status::Known, Status::Flaky, Status::Lost, Status::Fixed,
                               Status::New};
  uint64_t most = 0;
  for (const auto &[number, night] : history.nights)
    most = std::max(most, night.cells - night.count(Status::Pass) - night.count(Status::Skipped));
  Chart chart = {history};
  for (const auto &[number, night] : history.nights) {
    std::string title = dateOf(night) + ": " + tallyLine(night);
    Status verdict = night.count(Status::New) ? Status::New
                     : night.missing          ? Status::Lost
                                              : Status::Pass;
    chart.addBar(verdict, number, number, base + 1, 99 - base, title);
    double top = base;
    for (Status status : stacked)
      if (double count = night.count(status); count > 0) {
        double height = leastHeight + (base - leastHeight * stacked.size()) * count / most;
        chart.addBar(status, number, number, top -= height, height, title);
      }
  }
  json::Object trend =
      chart.finish("trend", "Cells that did not simply pass, by night", chart.first, chart.last);
  trend["legend"] = toJson(stacked);
  trend["nights"] = counted(history.nights.size(), "night");
  trend["tallest"] = counted(most, "cell");
  return trend;
}

json::Value nightsStrip(const History &history, FailureId failure, Status status) {
  const std::vector<Streak> &streaks = history.failures.at(failure).streaks;
  if (streaks.empty())
    return nullptr;
  Chart chart = {history};
  chart.addBar(Status::Skipped, chart.first, chart.last, 0, 100, "not seen");
  for (auto [first, last, cells] : streaks)
    chart.addBar(status == Status::New && last == chart.last ? status : Status::Known, first, last,
                 0, 100,
                 chart.dateAt(first) + " to " + chart.dateAt(last) + ": " + counted(cells, "cell"));
  return chart.finish("strip", "The nights on which it showed", streaks.front().first,
                      streaks.back().last);
}

} // namespace gpurepro::nightly
