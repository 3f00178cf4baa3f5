// How gpurepro and the warden talk:
//   gpurepro-warden SECONDS MEMORY_BYTES FILE_BYTES [rPATH|wPATH]... -- PROGRAM ARGUMENT...
// With any path, the program is confined to reading and writing those. Descriptor 3 is a socket.
// The warden ends the program's process tree when that socket closes, and writes one Report to it.
#pragma once

#include <cstdint>

namespace gpurepro::warden {

constexpr int controlDescriptor = 3;

enum class Cause : int32_t { Ended, NotStarted, TimeLimit, MemoryLimit, Dismissed };

struct Report {
  Cause cause = Cause::Ended;
  /// The raw wait status, which bubblewrap would fold into an exit code; errno for `NotStarted`.
  int32_t status = 0;
  uint64_t peakBytes = 0;
};

} // namespace gpurepro::warden
