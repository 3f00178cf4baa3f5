#include "backends/cuda/nvcc.h"

#include "backends/flags/options.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {

Expected<Invocation> nvccInvocation(const Command &command, const Toolchain &toolchain) {
  Strings argv = {TRY(toolchain.part(Role::Nvcc)), "--verbose"};
  if (std::optional<Option> host = findOption(command, FlagKind::HostCompiler)) {
    if (!isFile(Path("/usr/bin") / host->value))
      return unavailable("the host compiler " + host->value + " is not installed");
  } else {
    llvm::append_values(argv, "-ccbin", TRY(toolchain.part(Role::HostCompiler)));
  }
  llvm::append_range(argv, command.args);
  return Invocation{argv};
}

std::optional<Stage> stageOfStep(StringRef step) {
  Strings words = splitCommand(step);
  if (words.empty() || words[0] == "rm")
    return std::nullopt;
  if (std::optional<Stage> named = parseEnum<Stage>(Path(words[0]).filename().string()))
    return named;
  return llvm::is_contained(words, "-E") ? Stage::Preprocess : Stage::HostCompile;
}

DriverOutput readNvccOutput(StringRef output) {
  DriverOutput read = {.lastStage = Stage::Driver};
  for (StringRef line : splitLines(output)) {
    if (line.starts_with("# --error 0x"))
      continue;
    if (!line.consume_front("#$ ")) {
      read.text += line.str() + "\n";
      continue;
    }
    // The other lines set variables, or are notes such as "-- Filter Dependencies --".
    if (line.split(' ').first.contains('=') || line.starts_with("--"))
      continue;
    if (std::optional<Stage> stage = stageOfStep(line)) {
      read.lastStage = stage;
      read.steps.push_back(line.rtrim().str());
    }
  }
  return read;
}

} // namespace gpurepro
