// A night as others may see it: no home folder, user or host name, address or token.
#pragma once

#include "reproducer/nightly/outputs/outputs.h"

namespace gpurepro::nightly {

/// In the first bytes of each report, by which a later run knows it for its own.
constexpr const char *reportMark = "<!-- Written by gpurepro nightly, which replaces it. -->\n";

struct ShownCell {
  std::string name;
  std::string arch;
  std::string toolchain;
  /// What a large matrix folds it into: a kernel's op.
  std::string family;
  CellKind kind = CellKind::Compile;
  Status status = Status::Pass;
  FailureId failure = 0;
  std::string reason;

  /// "less_f32_i1, sm_80, cuda@13.0.88".
  std::string place() const;
};

struct ShownFailure {
  FailureId id = 0;
  /// The most notable of its cells'.
  Status status = Status::Fixed;
  std::vector<const ShownCell *> cells;
  std::string message;
  std::string diagnostic;
  std::vector<Streak> streaks;
  std::vector<std::pair<std::string, Verdict>> timeline;
  Strings boundaries;
  Strings workarounds;
  /// The bundle's file, and its path from the reports. Both empty where `trouble` may say why.
  Path bundle;
  std::string bundleLink;
  std::string trouble;
};

struct ReportView {
  ReportView(const Settings &settings, const Night &night, const History &history);
  ReportView(const ReportView &) = delete;

  const std::map<NightNumber, NightRecord> &nights;
  std::vector<ShownCell> cells;
  /// The most notable first.
  std::vector<ShownFailure> failures;
  std::vector<MissingInput> missing;

  const NightRecord &tonight() const { return nights.rbegin()->second; }
  /// "2 new failures", "No new failure".
  std::string headline() const;
};

/// `text` as the contents of an element or a quoted attribute, in HTML and in XML.
std::string escaped(StringRef text);
/// "2027-01-02", in UTC.
std::string dateOf(const NightRecord &night);

std::string junitText(const ReportView &view);
std::string summaryText(const ReportView &view);
std::string pageText(const ReportView &view);

} // namespace gpurepro::nightly
