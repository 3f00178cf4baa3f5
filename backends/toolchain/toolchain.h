#pragma once

#include "backends/support/files.h"
#include "backends/toolchain/role.h"

#include "llvm/Support/VersionTuple.h"

namespace gpurepro {

/// `cuda@13.0.88`, or with fewer numbers any release that begins so. LLVM goes by its major.
struct Release {
  Family family = Family::Cuda;
  llvm::VersionTuple version;

  static std::optional<Release> parse(StringRef name);
  std::string name() const;
  /// True when `other` is this release, or one that it abbreviates.
  bool covers(const Release &other) const;
};

/// A name, and the programs and folders that fill the roles.
struct Toolchain {
  /// `cuda@13.0.88`, `rocm@5.2.3+llvm@19`, or the folder that the user named.
  std::string name;
  /// One root and release, or two of each for a paired toolchain, in the order of the name.
  std::vector<Path> roots;
  std::vector<Release> releases;
  std::map<Role, Path> parts;
  /// Of its LLVM programs, which for ROCm its name does not tell; 0 where it has none.
  unsigned llvmMajor = 0;

  bool has(Role role) const { return parts.contains(role); }
  /// `Unavailable` when this toolchain lacks it. Nothing is ever taken from PATH instead.
  Expected<Path> part(Role role) const;
  std::optional<llvm::VersionTuple> version(Family family) const;
  /// The folders that a sandbox must show for its parts to run.
  std::vector<Path> folders() const;
};

/// `first`, with the roles that `second` fills taken from `second`.
Toolchain pairToolchains(const Toolchain &first, const Toolchain &second);

} // namespace gpurepro
