// A stand-in for a GPU, behind stand-ins for libcuda and libamdhip64. It holds its callers to the
// vendors' documented rules, and knows one kernel: `less` on ui64, in its three forms.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace stand_in {

/// A device's ordinal chooses what goes wrong on it.
enum Device {
  Sound,
  SignedComparison,
  IllegalAddress,
  Hang,
  Crash,
  Overrun,
  SignedFromCuda13, ///< Sound, unless ptxas 13 made the module.
  DeviceCount,
};

struct Gpu {
  int device = -1;
  std::string image;
  bool faulted = false;

  /// Takes an ELF file for `machine` whole, or PTX.
  bool load(const void *bytes, uint16_t machine);
  /// Null for a name that the module lacks.
  std::string *function(const char *name);
  void *allocate(size_t bytes);
  bool owns(const void *address, size_t bytes) const;
  /// 'p' for a pointer and 'i' for an index, in TensorFlow's order.
  static std::string parameters(const std::string &function);
  /// False for arguments that break the calling convention.
  bool launch(const std::string &function, uint64_t threads,
              const std::vector<uint64_t> &arguments);

private:
  std::vector<std::vector<char>> allocations;
  std::string lastFunction;
};

} // namespace stand_in
