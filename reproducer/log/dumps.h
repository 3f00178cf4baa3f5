// IR and source that is printed with a failure.
#pragma once

#include "reproducer/diagnostics/pattern.h"
#include "reproducer/log/failure.h"
#include "reproducer/log/window.h"

namespace gpurepro {

/// `pattern` matches a dump's first line. For `Source`, it matches the line before the dump.
struct DumpStart {
  const char *cues;
  Pattern pattern;
  DumpKind kind;
};
const PatternTable<DumpStart> &dumpTable();

struct FoundDump {
  Dump dump;
  Span span;
};

std::optional<FoundDump> readDump(const Window &window, size_t index);

/// The name of the first kernel in `dump`.
std::string kernelIn(const Dump &dump);
std::optional<Vendor> vendorOf(const Dump &dump);

} // namespace gpurepro
