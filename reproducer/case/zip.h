#pragma once

#include "backends/support/files.h"

namespace gpurepro {

/// True for a zip with an entry of that name at its top.
bool zipHolds(const Path &path, StringRef name);

/// The regular files of a zip. Refuses one that unpacks to more than 256 MiB.
Expected<Files> readZip(const Path &path);

/// The same files always give the same bytes. Scripts are marked executable.
Expected<std::string> makeZip(const Files &files);

} // namespace gpurepro
