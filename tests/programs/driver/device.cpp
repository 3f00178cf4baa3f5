#include "tests/programs/driver/device.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <elf.h>
#include <unistd.h>

namespace stand_in {

bool Gpu::load(const void *bytes, uint16_t machine) {
  const char *start = static_cast<const char *>(bytes);
  if (std::memcmp(start, ELFMAG, SELFMAG) != 0) {
    image = start;
    return machine == EM_CUDA && image.find(".entry") != std::string::npos;
  }
  Elf64_Ehdr header;
  std::memcpy(&header, start, sizeof header);
  image.assign(start, header.e_shoff);
  return header.e_machine == machine && header.e_type != ET_REL;
}

std::string *Gpu::function(const char *name) {
  lastFunction = name;
  bool known = lastFunction.starts_with("Less_GPU_DT_UINT64_DT_BOOL_kernel");
  return known && image.find(name) != std::string::npos ? &lastFunction : nullptr;
}

void *Gpu::allocate(size_t bytes) { return allocations.emplace_back(bytes).data(); }

bool Gpu::owns(const void *address, size_t bytes) const {
  const char *start = static_cast<const char *>(address);
  return std::ranges::any_of(allocations, [&](const std::vector<char> &block) {
    return start >= block.data() && start + bytes <= block.data() + block.size();
  });
}

std::string Gpu::parameters(const std::string &function) {
  return function.ends_with("_0")   ? "ippiiippippiii"
         : function.ends_with("_1") ? "ippiiippiiippiii"
                                    : "ippippiiippiii";
}

bool Gpu::launch(const std::string &function, uint64_t threads,
                 const std::vector<uint64_t> &arguments) {
  if (device == Hang)
    ::pause();
  if (device == Crash) {
    std::signal(SIGSEGV, SIG_DFL); // Or a sanitizer would take it for a finding.
    std::raise(SIGSEGV);
  }
  faulted = device == IllegalAddress;
  uint64_t count = arguments[0];
  std::string kinds = parameters(function);
  std::vector<char *> pointers;
  std::vector<uint64_t> strides;
  for (size_t at = kinds.find("pp"); at != std::string::npos; at = kinds.find("pp", at + 2)) {
    bool isArray = kinds.compare(at, 5, "ppiii") == 0;
    pointers.push_back(
        reinterpret_cast<char *>(arguments[at + 1])); // NOLINT(performance-no-int-to-ptr)
    strides.push_back(isArray);
    if (!owns(pointers.back(), isArray ? count : 8) || arguments[at + 1] % 16 != 0 ||
        arguments[at + 2] != 0 ||
        (isArray && (arguments[at + 3] != count || arguments[at + 4] != 1)))
      return false;
  }
  bool isSigned = device == SignedComparison ||
                  (device == SignedFromCuda13 && image.find("release 13") != std::string::npos);
  uint64_t flip = isSigned ? uint64_t{1} << 63 : 0;
  for (uint64_t index = 0; index < std::min(threads, count + (device == Overrun)); ++index) {
    auto operand = [&](size_t which) {
      return reinterpret_cast<uint64_t *>(pointers[which])[index * strides[which]] ^ flip;
    };
    pointers[2][index] = static_cast<char>(operand(0) < operand(1));
  }
  return true;
}

} // namespace stand_in
