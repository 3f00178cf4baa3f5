// A report is what one run of a compiler printed. Parallel jobs mix their reports, and Make names
// the job that failed only afterwards, so reports wait here until their job is known.
#pragma once

#include "reproducer/diagnostics/clue.h"
#include "reproducer/log/build_systems.h"

namespace gpurepro {

struct CompilerReport {
  /// From its first clue to its last.
  Span span;
  /// No line before this one can be part of it.
  size_t floor = 0;
  std::string folder;
  /// Of its weightiest clue.
  ClueFacts root{Weight::Nothing};
  std::string file;
  bool provesGpu = false;
  bool ended = false;
  /// The build system has printed something since its last clue.
  bool interrupted = false;
  std::optional<BuildJob> job;
  /// `job` holds a whole build, whose own jobs tell better.
  bool outerJob = false;
};

class PendingReports {
public:
  /// `enclosing` is the job within whose output the line is, if any.
  void add(size_t index, const Clue &clue, const BuildJob *enclosing, StringRef folder);
  /// The build system printed a line: the next cause is another run's.
  void interrupt();
  /// Gives `job` to the waiting report that fits it best. False if none does.
  bool claim(const BuildJob &job);
  /// A failed job that printed nothing that we know.
  void addUnknown(BuildJob job, Span span);
  /// Where the latest report ends.
  size_t end() const { return lastEnd; }

  /// The oldest report, if it starts before line `index` or too many wait.
  std::optional<CompilerReport> takeStale(size_t index);

private:
  CompilerReport *reportFor(size_t index, const Clue &clue, const BuildJob *enclosing);

  std::deque<CompilerReport> waiting;
  size_t lastEnd = 0;
};

} // namespace gpurepro
