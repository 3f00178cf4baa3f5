// The page's heat maps and charts, as plain tables and SVG.
#pragma once

#include "reproducer/nightly/outputs/view.h"

namespace gpurepro::nightly {

/// The kernels' matrix, folded by op where it is large, and that of the cases. A cell links to its
/// failure where that is among `linked`.
std::string heatMaps(const ReportView &view, const std::set<FailureId> &linked);

/// The cells that did not simply pass, night by night.
std::string trendChart(const ReportView &view);

/// The nights on which a failure showed.
std::string nightsStrip(const ReportView &view, const ShownFailure &failure);

/// The sign that tells a status without its colour.
const char *signOf(Status status);

} // namespace gpurepro::nightly
