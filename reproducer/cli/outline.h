// The command line as the parser knows it, from which the manual page and completions are made.
#pragma once

#include "backends/support/text.h"

namespace gpurepro::cli {

struct OptionOutline {
  Strings names;     ///< Empty for a positional argument.
  std::string value; ///< `DIR`; empty for a flag.
  std::string help;
  bool isCommon = false;
};

struct CommandOutline {
  std::string name;
  std::string summary;
  std::string example;
  std::vector<OptionOutline> options;
  std::vector<CommandOutline> subcommands;
};

/// In roff.
std::string manualPage(const CommandOutline &program, StringRef version);

/// What the last of `words`, which follow the program's name, could become. Where there is nothing,
/// the shell offers files.
Strings completions(const CommandOutline &program, const Strings &words);

} // namespace gpurepro::cli
