// A report is what one run of a compiler printed. Parallel jobs interleave their output, and Make
// names the failed job only afterwards, so reports wait here until their job is known.
#pragma once

#include "reproducer/diagnostics/clue.h"
#include "reproducer/log/build_systems.h"

namespace gpurepro {

struct CompilerReport {
  /// From the report's first clue to its last.
  Span span;
  /// The report cannot extend back before this line.
  size_t floor = 0;
  std::string folder;
  /// The facts of the clue with the highest weight.
  ClueFacts root{Weight::Nothing};
  std::string file;
  bool provesGpu = false;
  bool ended = false;
  /// The build system has printed a line since the report's last clue.
  bool interrupted = false;
  std::optional<BuildJob> job;
  /// `job` ran a whole nested build, so a job of that build may still claim the report.
  bool outerJob = false;
};

class PendingReports {
public:
  /// Adds a clue to its report. `enclosing` is the job whose output holds the line, if any.
  void add(size_t index, const Clue &clue, const BuildJob *enclosing, StringRef folder);
  /// Notes a line of the build system, after which the next cause starts a new report.
  void interrupt();
  /// Gives `job` to the waiting report that fits it best. False if none does.
  bool claim(const BuildJob &job);
  /// Adds a report for a failed job whose output no rule matched.
  void addUnknown(BuildJob job, Span span);
  /// Where the latest report ends.
  size_t end() const { return lastEnd; }

  /// Removes the oldest report if it starts before line `index` or too many reports wait.
  std::optional<CompilerReport> takeStale(size_t index);

private:
  CompilerReport *reportFor(size_t index, const Clue &clue, const BuildJob *enclosing);

  std::deque<CompilerReport> waiting;
  size_t lastEnd = 0;
};

} // namespace gpurepro
