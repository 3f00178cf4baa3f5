// What keeps the history and the cases from growing for ever.
#pragma once

#include "reproducer/nightly/compare.h"

namespace gpurepro::nightly {

/// A digest of all that a case's folder holds.
std::string sealOf(const Path &folder);

/// Deletes a case that the nightly job wrote, and forgets its folder. It stays on disk if anything
/// in it has changed since, or if it is among `userCases`.
void discardCase(Dossier &dossier, const std::vector<Path> &userCases);

/// Forgets all but the last `keepNights` nights, and the cells and failures not seen in those.
/// Returns the dossiers that went with them.
std::vector<Dossier> forgetOldNights(Ledger &ledger, const Night &tonight, int64_t keepNights);

} // namespace gpurepro::nightly
