// Reads the marked lines of a log in order, pairs diagnostics with failed jobs, and records them.
//
//   nvcc -c a.cu -o a.o           remembered in the CommandHistory
//   a.cu(3): error: bad type      starts a CompilerReport, which waits for its job
//   make: *** [a.o] Error 1       the job: it gets its command by target, and claims the report
//
// Ninja and Bazel name the job first, so its output is read with that job `enclosing` it. A report
// is recorded when its lines are about to leave the window, or when too many reports wait.
#pragma once

#include "reproducer/log/describe.h"

namespace gpurepro {

/// A line that holds a cue, with a bit for each table that has one. Other lines are only context.
struct Marked {
  size_t index;
  unsigned tables;
};

struct MarkedBlock {
  std::unique_ptr<Block> block;
  std::vector<Marked> marks;
};

/// Finds the lines that hold a cue. Thread-safe.
MarkedBlock markLines(std::unique_ptr<Block> block);

class Follower {
public:
  Follower(Tally &tally, Commands commands, StringRef member)
      : tally(tally), commands(commands), member(member) {}

  void add(MarkedBlock block);
  void finish();

private:
  void readOldestMarks();
  void read(Marked marked);
  bool readBuildLine(size_t index);
  bool readCommand(size_t index);
  bool readDiagnostic(size_t index);
  void onEvent(size_t index, BuildEvent event, const Match &match);
  void open(BuildJob job);
  void leaveEnclosing();
  void close(BuildJob job);
  void recordBefore(size_t index);
  StringRef folder() const { return folders.empty() ? "" : StringRef(folders.back()); }

  Tally &tally;
  const Commands commands;
  const std::string member;
  Window window;
  /// The marked lines of each block that has not been read yet.
  std::deque<std::vector<Marked>> marks;
  /// Lines before this one were read as part of a command or dump.
  size_t resume = 0;
  CommandHistory history;
  PendingReports reports;
  Strings folders;
  /// The job whose output is being read.
  std::optional<BuildJob> enclosing;
  bool enclosingExplained = false;
  /// The last GPU job that failed. MSBuild, cargo and docker report a failure twice.
  std::string lastFailed;
  /// The last non-compiler cause. Test runs repeat one line thousands of times, so it is cached.
  std::string lastCause;
};

} // namespace gpurepro
