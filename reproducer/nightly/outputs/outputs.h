// The night's three reports.
#pragma once

#include "reproducer/nightly/compare.h"

namespace gpurepro::nightly {

constexpr const char *junitFile = "junit.xml";
constexpr const char *summaryFile = "summary.md";
constexpr const char *pageFile = "index.html";

/// Creates the folder. Fails if a report would replace a file that the nightly job did not write.
Error prepareOutputFolder(const Path &folder);

Error writeOutputs(const Settings &settings, const Night &night, const History &history);

/// "2 new, 1 known; 40 cells, 37 unchanged".
std::string tallyLine(const NightRecord &night);

/// "passes on cuda@12.9.86, fails on cuda@13.0.88".
std::string describe(const Boundary &boundary);

} // namespace gpurepro::nightly
