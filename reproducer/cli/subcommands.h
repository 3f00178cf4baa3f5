// Every subcommand, by the file that defines it.
#pragma once

#include "reproducer/cli/command.h"

namespace gpurepro::cli {

/// The whole job, `reconstruct`, `capture`, and each step on a case.
std::vector<Subcommand> caseSubcommands();
std::vector<Subcommand> toolchainsSubcommands();
std::vector<Subcommand> kernelsSubcommands();
std::vector<Subcommand> runSubcommands();
std::vector<Subcommand> scanSubcommands();
std::vector<Subcommand> nightlySubcommands();
/// `doctor` and `cache`.
std::vector<Subcommand> upkeepSubcommands();

std::vector<Subcommand> allSubcommands();

} // namespace gpurepro::cli
