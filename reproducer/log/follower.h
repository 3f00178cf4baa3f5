// Follows one log from its first block to its last, and tells a Tally what failed.
#pragma once

#include "reproducer/log/describe.h"

namespace gpurepro {

/// A line with a cue of some table: the only lines that are read for their own sake.
struct Marked {
  size_t index;
  unsigned tables;
};

struct MarkedBlock {
  std::unique_ptr<Block> block;
  std::vector<Marked> marks;
};

/// Thread-safe.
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
  /// For each block that is not read yet.
  std::deque<std::vector<Marked>> marks;
  /// Lines before this one were read as part of a command or dump.
  size_t resume = 0;
  CommandHistory history;
  PendingReports reports;
  Strings folders;
  /// The job whose output is being read.
  std::optional<BuildJob> enclosing;
  bool enclosingExplained = false;
  /// The last GPU job that failed, which MSBuild, cargo and docker tell of twice.
  std::string lastFailed;
  /// The last line that was a cause and nothing else. Test runs print one thousands of times.
  std::string lastCause;
};

} // namespace gpurepro
