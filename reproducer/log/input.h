// From a file to UTF-8 text: compression, archives and UTF-16.
#pragma once

#include "backends/support/files.h"

namespace gpurepro {

class TextSink {
public:
  virtual ~TextSink() = default;
  /// `member` is a file's name within an archive, and empty otherwise.
  virtual void begin(StringRef member) = 0;
  virtual void write(StringRef text) = 0;
  virtual void end() = 0;
};

/// Compressed input may unpack to `unpackAllowance` bytes plus `unpackRatio` times its size.
constexpr uint64_t unpackAllowance = 256 << 20;
constexpr uint64_t unpackRatio = 200;

/// `-` is standard input. `BadInput` if it holds no text, is damaged, or unpacks past the limit.
Error readLog(const Path &path, TextSink &sink);

} // namespace gpurepro
