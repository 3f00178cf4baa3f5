#pragma once

#include "backends/toolchain/toolchain_id.h"

namespace gpurepro {

/// A name, and the programs and folders that fill the roles.
struct Toolchain {
  /// `cuda@13.0.88`, `rocm@5.2.3+llvm@19`, or the folder that the user named.
  std::string name;
  /// One root and release, or two of each for a paired toolchain, in the order of the name.
  std::vector<Path> roots;
  std::vector<Release> releases;
  std::map<Role, Path> parts;
  /// The major version of its LLVM programs, or 0. A ROCm's name does not tell this.
  unsigned llvmMajor = 0;

  bool has(Role role) const { return parts.contains(role); }
  /// `Unavailable` when this toolchain lacks it. Nothing is ever taken from PATH instead.
  Expected<Path> part(Role role) const;
  std::optional<llvm::VersionTuple> version(Family family) const;
  /// The release of that family, which for LLVM may be the one inside a ROCm.
  std::optional<Release> release(Family family) const;
  /// The name that it would have without its folders: `cuda@13.0.88`.
  ToolchainId releaseId() const {
    return std::vector<ToolchainId::Part>(releases.begin(), releases.end());
  }
  /// The folders that a sandbox must show for its parts to run.
  std::vector<Path> folders() const;
};

/// `first`, with the roles that `second` fills taken from `second`.
Toolchain pairToolchains(const Toolchain &first, const Toolchain &second);

} // namespace gpurepro
