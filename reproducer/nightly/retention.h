// Limits the growth of the history and of the case folders.
#pragma once

#include "reproducer/nightly/compare.h"

namespace gpurepro::nightly {

/// A digest of the names and contents of all files in a folder.
std::string digestOfFolder(const Path &folder);

/// Forgets an investigation's case folder and deletes it, unless the user has changed it or it is
/// among `userCases`.
void discardCase(Investigation &investigation, const std::vector<Path> &userCases);

/// Forgets all but the last `keepNights` nights, and the cells and failures not seen in those.
/// Returns the forgotten failures' investigations.
std::vector<Investigation> forgetOldNights(History &history, const Night &tonight,
                                           int64_t keepNights);

} // namespace gpurepro::nightly
