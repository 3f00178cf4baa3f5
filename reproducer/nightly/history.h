// The ledger on disk. A night is one transaction, so however a run ends, the history holds either
// all of that night or none of it.
#pragma once

#include "reproducer/nightly/ledger.h"

namespace gpurepro::nightly {

constexpr int64_t historyVersion = 1;

/// Waits for any other run that will write this history.
Expected<FileLock> lockHistory(const Path &file);

/// Empty when there is no file yet. Another program's database, or a later version's, is refused.
Expected<Ledger> loadHistory(const Path &file);

/// Writes what differs from `before`, which the file holds. The caller has the lock.
Error saveHistory(const Path &file, const Ledger &before, const Ledger &after);

} // namespace gpurepro::nightly
