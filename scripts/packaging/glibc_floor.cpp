// What the tarball's static libraries take from glibc 2.35 and 2.36, made of what 2.34 has.
#include <algorithm>
#include <cstdint>
#include <dlfcn.h>
#include <link.h>
#include <span>
#include <sys/random.h>

// Their first versions differ only in setting errno the System V way.
asm(".symver firstHypot, hypot@GLIBC_2.2.5\n.symver firstHypotf, hypotf@GLIBC_2.2.5");

// NOLINTBEGIN(readability-identifier-naming): these are glibc's names.
extern "C" {

double firstHypot(double, double);
float firstHypotf(float, float);

double __wrap_hypot(double x, double y) { return firstHypot(x, y); }

float __wrap_hypotf(float x, float y) { return firstHypotf(x, y); }

void __wrap_arc4random_buf(char *bytes, size_t count) {
  for (ssize_t got = 0; count > 0; bytes += got, count -= got)
    got = std::max<ssize_t>(0, ::getrandom(bytes, count, 0));
}

uint32_t __wrap_arc4random() {
  uint32_t number = 0;
  __wrap_arc4random_buf(reinterpret_cast<char *>(&number), sizeof number);
  return number;
}

/// The unwinder asks this for the frame table of the code at `address`, and reads nothing else.
int __wrap__dl_find_object(void *address, dl_find_object *result) {
  *result = {.dlfo_map_start = address};
  auto search = [](dl_phdr_info *object, size_t, void *data) {
    auto *found = static_cast<dl_find_object *>(data);
    uintptr_t offset = reinterpret_cast<uintptr_t>(found->dlfo_map_start) - object->dlpi_addr;
    int holdsIt = 0;
    found->dlfo_eh_frame = nullptr;
    for (const ElfW(Phdr) &segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      holdsIt |= segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz;
      if (segment.p_type == PT_GNU_EH_FRAME)
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        found->dlfo_eh_frame = reinterpret_cast<void *>(object->dlpi_addr + segment.p_vaddr);
    }
    return holdsIt;
  };
  return ::dl_iterate_phdr(search, result) ? 0 : -1;
}
}
// NOLINTEND(readability-identifier-naming)
