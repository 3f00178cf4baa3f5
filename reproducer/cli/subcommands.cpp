#include "reproducer/cli/subcommands.h"

namespace gpurepro::cli {

std::vector<Subcommand> allSubcommands() {
  const std::vector<std::vector<Subcommand>> groups = {
      scanSubcommands(),       caseSubcommands(),    runSubcommands(),    nightlySubcommands(),
      toolchainsSubcommands(), kernelsSubcommands(), upkeepSubcommands(),
  };
  std::vector<Subcommand> all;
  for (const std::vector<Subcommand> &group : groups)
    all.insert(all.end(), group.begin(), group.end());
  return all;
}

} // namespace gpurepro::cli
