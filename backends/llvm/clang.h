#pragma once

#include "backends/invocation.h"

namespace gpurepro {

enum class GpuLanguage { Cuda, Hip };

/// By its `-x`, architectures and inputs; nothing for host code.
std::optional<GpuLanguage> languageOf(const Command &clang);

Roles clangNeeds(const Command &command);

/// The flags that make any build of clang use the system's C++ library and this toolchain's GPU
/// headers and libraries, so that two releases differ in nothing but themselves.
Expected<Strings> clangSetup(const Command &command, const Toolchain &toolchain);

} // namespace gpurepro
