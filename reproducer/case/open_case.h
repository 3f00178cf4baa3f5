// Giving a case its folder. A folder belongs to one input of one failure, so a later run that has
// another input, or none, never overwrites what an earlier run found.
#pragma once

#include "reproducer/case/case.h"

namespace gpurepro {

/// A case in its folder, which no other gpurepro works on while this lives.
struct OpenCase {
  Case subject;
  FileLock lock;
  /// The case as this process's own replay saw it. A stored "reproduced" is only a claim.
  std::optional<Case> replayed;
  /// The time that each step took in this process, by the step's name.
  std::map<std::string, double> seconds;
};

/// Finds the folder under `output` for a case that was just made. If an earlier run had the same
/// input, its results are kept. If `fresh` has nothing to show and an earlier run had, that run's
/// case is opened and left as it is.
Expected<OpenCase> placeCase(Case fresh, const Path &output, Isolation isolation);

/// Saves a case that has not been replayed yet, unless its input is there already. Returns the
/// folder.
Expected<Path> storeCase(Case captured, const Path &output);

/// Opens a stored case where it is. A bundle, a case outside the folder that the user named with
/// `-o`, and a case whose command the options change, are copied to a folder of their own.
Expected<OpenCase> openCase(Session &session, const Path &path);

} // namespace gpurepro
