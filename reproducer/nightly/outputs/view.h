// The data that the Mustache templates render. All user text passes through `ReportView::clean`,
// which removes home folders, user and host names, addresses and tokens.
//
// A template looks up an absent key in the enclosing objects, so optional values are set to null.
// Numbers are passed as strings, because LLVM's Mustache prints large ones with an exponent.
#pragma once

#include "backends/support/json.h"
#include "reproducer/nightly/outputs/outputs.h"
#include "reproducer/steps/report/scrub.h"

#include "llvm/ADT/StringMap.h"

namespace gpurepro::nightly {

struct ReportCell {
  std::string name;
  std::string arch;
  std::string toolchain;
  std::string reason;
  CellKind kind = CellKind::Compile;
  Status status = Status::Pass;
  FailureId failure = 0;

  /// "less_f32_i1, sm_80, cuda@13.0.88".
  std::string place() const { return name + ", " + (arch.empty() ? "" : arch + ", ") + toolchain; }
};

using ReportCells = std::vector<const ReportCell *>;

class ReportView {
public:
  ReportView(const Settings &settings, const Night &night, const History &history);
  ReportView(const ReportView &) = delete;

  json::Object page();
  json::Object summary();
  json::Object junit();

private:
  const std::string &clean(StringRef text);
  std::string headline() const;
  /// `group` is the cells of one failure.
  json::Object failure(const ReportCells &group, size_t mostCells);
  /// The bundle's file, or an empty path.
  Path bundleOf(FailureId id) const;

  const Settings &settings;
  const History &history;
  const NightRecord &tonight;
  Scrubber scrubber;
  llvm::StringMap<std::string> cleaned;
  std::vector<ReportCell> cells;
  /// The cells of each failure. Both the failures and their cells are most important first.
  std::vector<ReportCells> groups;
  std::vector<MissingInput> missing;
};

/// Adds the heat maps of the cases and kernels to `page`. Squares link to the `linked` failures.
void addHeatMaps(json::Object &page, const std::vector<ReportCell> &cells,
                 const std::set<FailureId> &linked);
/// A stacked bar for each night, counting the cells that did not simply pass.
json::Object trendChart(const History &history);
/// A strip that marks the nights on which a failure appeared.
json::Value nightsStrip(const History &history, FailureId failure, Status status);
/// A symbol that shows a status without colour.
const char *signOf(Status status);
/// "2027-01-02", in UTC.
std::string dateOf(const NightRecord &night);

} // namespace gpurepro::nightly
