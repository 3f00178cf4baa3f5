#pragma once

#include "backends/invocation.h"

namespace gpurepro {

Expected<Invocation> nvccInvocation(const Command &command, const Toolchain &toolchain);

/// nvcc runs with `--verbose`: its exit code classifies nothing, and under dash a crash names no
/// program, so the last step that it lists is the only witness of the stage.
DriverOutput readNvccOutput(StringRef output);

/// The stage that one of nvcc's own command lines is.
std::optional<Stage> stageOfStep(StringRef step);

} // namespace gpurepro
