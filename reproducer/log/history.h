// The recent commands, targets and dumps of a log, kept to describe the failures near them.
#pragma once

#include "reproducer/log/build_systems.h"
#include "reproducer/log/dumps.h"

namespace gpurepro {

class CommandHistory {
public:
  void addCommand(size_t index, std::string text, StringRef folder);
  void addTarget(StringRef target, Vendor language);
  void addDump(FoundDump dump);

  /// Fills in the command and language of a job for which the log gave only a target or program.
  void complete(BuildJob &job) const;
  /// The latest command before line `index` that writes `target`.
  std::optional<CommandLine> commandWriting(StringRef target, size_t index) const;
  /// The latest command before line `index` that compiles `source`.
  std::optional<CommandLine> commandCompiling(StringRef source, size_t index) const;
  /// The command within `span`, if there is exactly one.
  std::optional<CommandLine> onlyCommandIn(Span span) const;
  /// The dumps that overlap `span` or lie within a few lines of it.
  std::vector<const FoundDump *> dumpsNear(Span span) const;

private:
  struct Printed {
    size_t index;
    std::string text;
    std::string folder;
  };
  std::optional<CommandLine> latest(StringRef word, size_t index,
                                    llvm::function_ref<bool(const CommandLine &)> fits) const;

  // Commands are parsed on demand, since nearly all of them succeed and are never needed.
  std::deque<Printed> commands;
  std::deque<std::pair<std::string, Vendor>> targets;
  std::deque<FoundDump> dumps;
  size_t commandBytes = 0;
  size_t dumpBytes = 0;
};

} // namespace gpurepro
