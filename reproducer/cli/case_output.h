#pragma once

#include "reproducer/cli/command.h"
#include "reproducer/pipeline/pipeline.h"

namespace gpurepro::cli {

/// Prints each part of a case's summary once, as soon as it is known. With `--json`, those parts go
/// to standard error, and the contract's line is printed at the end.
class CasePrinter {
public:
  explicit CasePrinter(const Common &common) : common(common) {}

  /// Says what failed, which needs no run.
  void printFailure(const Case &subject);
  /// Prints what the steps up to `step` found.
  void printUpTo(const Case &subject, Step step);
  /// Prints all that is left. `seconds` are the steps' times.
  void finish(const Case &subject, const std::map<std::string, double> &seconds = {});

private:
  /// A label, and its lines beside it. Does nothing for a label that was printed before.
  void section(StringRef label, const Strings &lines);
  void printReport(const Case &subject);

  const Common &common;
  std::set<std::string> printed;
  std::string printedHeadline;
};

} // namespace gpurepro::cli
