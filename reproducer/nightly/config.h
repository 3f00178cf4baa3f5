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
  /// Seconds for taking the night's new failures to their bundles.
  double budget = 3600;
  int64_t keepNights = 400;

  /// `written`, which may start with `~/`, as an absolute path. Links stay as they are.
  Path locate(StringRef written) const;
};

/// `BadInput` for what cannot be a `Config::gpu`.
Error checkGpu(const std::string &name);

/// A mistake is `BadInput`, with its line and the fix.
Expected<Config> readConfig(const Path &file);

/// Refuses to replace a file.
Error writeStarterConfig(const Path &file);

} // namespace gpurepro::nightly
