// Stores the history in SQLite. Each night is one transaction, so the file holds either all of a
// night or none of it.
#pragma once

#include "reproducer/nightly/history.h"

namespace gpurepro::nightly {

constexpr int64_t historyVersion = 1;

/// Takes the write lock, waiting for any other run that holds it.
Expected<FileLock> lockHistory(const Path &file);

/// Returns an empty history if there is no file. Refuses another program's database, or a later
/// version's.
Expected<History> loadHistory(const Path &file);

/// Writes the records that differ from `before`, the file's current contents. The caller must hold
/// the lock.
Error saveHistory(const Path &file, const History &before, const History &after);

} // namespace gpurepro::nightly
