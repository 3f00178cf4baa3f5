#include "reproducer/nightly/outputs/figures.h"

#include "llvm/ADT/MapVector.h"

namespace gpurepro::nightly {
namespace {

using Cells = std::vector<const ShownCell *>;

/// The cells in one square of the map.
struct Square {
  const ShownCell *worst = nullptr;
  size_t alike = 0; ///< Those with the worst one's status.
  size_t all = 0;

  void add(const ShownCell &cell) {
    if (!worst || cell.status > worst->status)
      *this = {&cell, 0, all};
    alike += cell.status == worst->status;
    ++all;
  }
};

struct Line {
  Status worst = Status::Pass;
  std::map<size_t, Square> squares;
};

class HeatMap {
public:
  HeatMap(const Cells &cells, std::string ShownCell::*rowName, const std::set<FailureId> &linked)
      : linked(linked) {
    for (const ShownCell *cell : cells)
      toolchains[cell->toolchain].insert({columnOf(*cell), 0});
    for (auto &[toolchain, archs] : toolchains)
      for (auto &[arch, column] : archs)
        column = columns++;
    for (const ShownCell *cell : cells) {
      Line &line = lines[cell->*rowName];
      line.worst = std::max(line.worst, cell->status);
      line.squares[toolchains[cell->toolchain][columnOf(*cell)]].add(*cell);
    }
  }

  size_t rows() const { return lines.size(); }

  /// Rows with something to tell come first.
  std::string html() const {
    std::string upper = "<tr><th>", lower = upper, body;
    for (const auto &[toolchain, archs] : toolchains) {
      upper += "<th colspan=" + std::to_string(archs.size()) + ">" + escaped(toolchain);
      for (const auto &[arch, column] : archs)
        lower += "<th>" + escaped(arch);
    }
    std::vector<const std::pair<const StringRef, Line> *> order;
    order.reserve(lines.size());
    for (const auto &line : lines)
      order.push_back(&line);
    std::ranges::stable_sort(order, std::greater(), [](auto *line) { return line->second.worst; });
    for (const auto *line : order) {
      body += "\n<tr><th>" + escaped(line->first);
      for (size_t column = 0; column < columns; ++column)
        body +=
            line->second.squares.contains(column) ? draw(line->second.squares.at(column)) : "<td>";
    }
    return "<div class=map><table><thead>" + upper + lower + "<tbody>" + body + "</table></div>\n";
  }

private:
  /// A case's architectures are its own, and make no columns.
  static StringRef columnOf(const ShownCell &cell) {
    return cell.kind == CellKind::Case ? StringRef("") : cell.arch;
  }

  std::string draw(const Square &square) const {
    const ShownCell &cell = *square.worst;
    std::string start = "<td class=" + spell(cell.status);
    if (cell.status == Status::Pass)
      return start + ">" +
             (square.alike < square.all
                  ? std::to_string(square.alike) + "/" + std::to_string(square.all)
                  : "");
    std::string text = signOf(cell.status);
    if (square.all > 1 && cell.status != Status::Skipped)
      text += " " + std::to_string(square.alike) + "/" + std::to_string(square.all);
    if (linked.contains(cell.failure))
      text = "<a href=#failure-" + std::to_string(cell.failure) + ">" + text + "</a>";
    return start + " title=\"" + spell(cell.status) + ": " +
           escaped(cell.reason.empty() ? cell.place() : abbreviate(cell.reason, 200)) + "\">" +
           text;
  }

  const std::set<FailureId> &linked;
  llvm::MapVector<StringRef, llvm::MapVector<StringRef, size_t>> toolchains;
  size_t columns = 0;
  std::map<StringRef, Line> lines;
};

} // namespace

const char *signOf(Status status) {
  constexpr std::array signs = {"–", "", "✓", "×", "~", "?", "!"};
  static_assert(signs.size() == spellings(Status{}).size());
  return signs[static_cast<size_t>(status)];
}

std::string heatMaps(const ReportView &view, const std::set<FailureId> &linked) {
  constexpr size_t mostUnfolded = 40;
  Cells kernels, cases;
  for (const ShownCell &cell : view.cells)
    if (cell.kind != CellKind::Log)
      (cell.kind == CellKind::Case ? cases : kernels).push_back(&cell);
  std::string html;
  if (!cases.empty())
    html += "<h2>Saved cases</h2>\n" + HeatMap(cases, &ShownCell::name, linked).html();
  if (kernels.empty())
    return html;
  HeatMap whole(kernels, &ShownCell::name, linked);
  if (whole.rows() <= mostUnfolded)
    return html + "<h2>Kernels</h2>\n" + whole.html();
  return html +
         "<h2>Kernels, by op</h2>\n<p class=note>A square shows the most notable status among an "
         "op's kernels, and how many have it.</p>\n" +
         HeatMap(kernels, &ShownCell::family, linked).html() + "<details><summary>All " +
         counted(whole.rows(), "kernel") + "</summary>\n" + whole.html() + "</details>\n";
}

} // namespace gpurepro::nightly
