// The arguments of a built-in role. They may come from a stranger's case.
#pragma once

#include "backends/drivers/job.h"
#include "backends/drivers/workspace.h"
#include "backends/toolchain/architecture.h"

namespace gpurepro {

/// The value of the last `--name=value`.
std::optional<std::string> argumentValue(const Strings &args, StringRef name);

/// `Unavailable` for an argument that is not in `known`, where `--name=` stands for any value.
Error checkArguments(const Command &command, std::initializer_list<StringRef> known);

/// The file that `--name=` names, which must lie in the workspace.
Expected<Path> argumentPath(const Workspace &workspace, const Command &command, StringRef name);
Expected<std::string> readArgumentFile(const Workspace &workspace, const Command &command,
                                       StringRef name);

/// What `--arch=` lists.
Strings archsOf(const Command &command);

/// As `Architecture::parse`, but what a case got wrong is `Unavailable`.
Expected<Architecture> caseArchitecture(StringRef name);

/// The job's file that `--input=` names; empty when there is none.
StringRef inputText(const Command &command, const Job &job);

} // namespace gpurepro
