// The headers of CUDA's libraries. A fetched release has none of them, and an installed toolkit may
// lack some. They are fetched when a compile first misses one, into a folder beside the toolkit.
#pragma once

#include "backends/toolchain/toolchain.h"

namespace gpurepro {

struct ToolkitLibrary {
  const char *name;
  const char *package;
  /// A pattern for the names by which its headers are included.
  const char *headers;
  /// A header that every release of it has.
  const char *mainHeader;
};

/// Null for a header that is no library's.
const ToolkitLibrary *libraryOfHeader(StringRef header);

/// The libraries whose headers these files include.
std::vector<const ToolkitLibrary *> librariesIncludedBy(const Files &files);

/// The libraries whose headers these files ask for with `__has_include`, or a macro for it.
std::vector<const ToolkitLibrary *> librariesProbedBy(const Files &files);

/// Where fetched headers go for the toolchain's CUDA release. An installed toolkit is never
/// changed.
Path libraryFolderOf(const Toolchain &toolchain);

/// The file in that folder that marks a library as complete. It holds the release that the headers
/// were borrowed from, or nothing when they are the release's own.
Path libraryMarker(const Path &folder, const ToolkitLibrary &library);

/// `toolchain` with the headers that have been fetched for it so far.
Toolchain withLibraryHeaders(Toolchain toolchain);

} // namespace gpurepro
