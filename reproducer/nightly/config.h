// The nightly job's TOML file.
#pragma once

#include "backends/support/files.h"
#include "backends/support/text.h"

namespace gpurepro::nightly {

constexpr const char *anyGpu = "auto";
constexpr const char *noGpu = "none";

struct Config {
  /// The folder that holds the file. Toolchains, cases and logs are relative to it.
  Path folder;
  Path history;
  std::optional<Path> output;
  Strings toolchains;
  Strings archs;
  Strings kernels;
  Strings cases;
  Strings logs;
  std::string gpu = anyGpu;
  /// Seconds to bisect, reduce and bundle the night's new failures.
  double budget = 3600;
  int64_t keepNights = 400;

  /// Makes a configured path absolute. Expands `~/` and does not resolve links.
  Path locate(StringRef written) const;
};

/// Returns `BadInput` if `name` is not a valid `Config::gpu`.
Error checkGpu(const std::string &name);

/// A mistake in the file is `BadInput`, with the line number and the fix.
Expected<Config> readConfig(const Path &file);

/// Refuses to replace a file.
Error writeStarterConfig(const Path &file);

} // namespace gpurepro::nightly
