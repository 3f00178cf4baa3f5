#pragma once

#include <span>

namespace gpurepro::warden {

/// Confines this process to the paths of `rules` (see protocol.h), as far as the kernel can.
/// False, with errno set, when a kernel that has Landlock refuses.
bool confine(std::span<char *const> rules);

} // namespace gpurepro::warden
