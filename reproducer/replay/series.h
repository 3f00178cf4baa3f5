// Which toolchains a job can be tried on, in the order of their history.
#pragma once

#include "reproducer/replay/session.h"

namespace gpurepro {

struct Series {
  std::vector<ListedToolchain> candidates; ///< Oldest first.
  /// Why the list may be shorter than it could be, and how to lengthen it.
  Strings gaps;
};

/// For a job that takes two releases, such as CUDA with LLVM or GCC: which one varies, and which
/// stays.
struct Partner {
  Family varied = Family::Cuda;
  /// Releases to prefer for the family that is not varied.
  Strings preferred;
};

/// The user's `--toolchain`s, releases sorted and folders as given; else every release that is
/// installed or can be fetched. ROCm's releases are followed by the newest one under later LLVMs.
Expected<Series> seriesFor(Session &session, const Roles &needs, const Partner &partner);

/// The first GCC release in these names. CUDA releases are paired with a preferred one.
std::optional<Release> gccAmong(const Strings &names);

/// `name`, paired with what it lacks for `needs`: `llvm@19` becomes `rocm@5.2.3+llvm@19` for HIP.
/// Empty when that family has no part in the job.
std::string completeName(Session &session, StringRef name, const Roles &needs,
                         const Strings &preferred);

/// Nothing, with the reason in `why`, for a toolchain that cannot be had.
Expected<std::optional<Toolchain>> obtainIfAvailable(Session &session, StringRef name,
                                                     const Roles &needs, std::string &why);

} // namespace gpurepro
