// Every subcommand, by the file that defines it.
#pragma once

#include "reproducer/cli/command.h"

namespace gpurepro::cli {

std::vector<Subcommand> kernelsSubcommands();
std::vector<Subcommand> scanSubcommands();

std::vector<Subcommand> allSubcommands();

} // namespace gpurepro::cli
