// The names of toolchains. This is the only place that takes one apart.
#pragma once

#include "backends/support/files.h"
#include "backends/toolchain/role.h"

#include "llvm/Support/VersionTuple.h"

#include <variant>

namespace gpurepro {

/// `cuda@13.0.88`, or with fewer numbers any release that begins so. LLVM and GCC go by their
/// major.
struct Release {
  Family family = Family::Cuda;
  llvm::VersionTuple version;

  static std::optional<Release> parse(StringRef name);
  std::string name() const;
  /// True when `other` is this release, or one that it abbreviates.
  bool covers(const Release &other) const;
  bool operator==(const Release &) const = default;
  bool operator<(const Release &other) const {
    return std::tie(family, version) < std::tie(other.family, other.version);
  }
};

/// How many minor releases lie between two versions, counting ten to a major one.
int releaseDistance(llvm::VersionTuple one, llvm::VersionTuple other);

/// One toolchain, or a pair such as `rocm@5.2.3+llvm@19`.
struct ToolchainId {
  /// `cuda@latest`.
  struct Latest {
    Family family;
  };
  using Part = std::variant<Release, Latest, Path>;

  std::vector<Part> parts;

  ToolchainId(std::vector<Part> parts) : parts(std::move(parts)) {}
  /// Any text that names no release is a folder.
  ToolchainId(const std::string &name);
  ToolchainId(const char *name) : ToolchainId(std::string(name)) {}

  std::string name() const;
  bool isPair() const { return parts.size() == 2; }
  /// True when no part is a folder. A log or a case may name only such a toolchain.
  bool isRelease() const;
  /// The family of the first part. Nothing for a folder.
  std::optional<Family> family() const;
  /// The parts that are numbered releases. Comparing these orders toolchains by age.
  std::vector<Release> releases() const;
};

} // namespace gpurepro
