// What LLVM's crash handler prints.
#pragma once

#include "reproducer/diagnostics/signature.h"
#include "reproducer/diagnostics/tool.h"

namespace gpurepro {

/// All strings except `frames` point into the output.
struct StackDump {
  std::optional<Tool> program;
  std::optional<Stage> stage;
  StringRef pass;
  StringRef passText; ///< `Running pass 'NAME'`.
  StringRef passLine; ///< The same, with the function that it ran on.
  size_t passIndex = 0;
  StringRef function;
  Strings frames;
};

/// The first dump in `lines`.
std::optional<StackDump> readStackDump(const std::vector<StringRef> &lines);

} // namespace gpurepro
