// The kernels and saved cases that a configuration names.
#pragma once

#include "kernels/catalog/catalog.h"
#include "reproducer/case/case.h"
#include "reproducer/nightly/config.h"
#include "reproducer/nightly/results.h"

namespace gpurepro::nightly {

struct Rows {
  std::vector<kernels::Kernel> kernels;
  /// By the name of the folder or bundle; where two share that, by path.
  std::map<std::string, Case> cases;
  /// Every path that `cases` names, whether or not it could be read.
  std::vector<Path> casePaths;
  std::vector<Loss> losses;
};

/// A case that cannot be read is a loss.
Expected<Rows> loadRows(const Config &config, Isolation isolation);

/// What an entry of `cases` or `logs` names: one path, or those that match it as a pattern.
std::vector<Path> pathsNamedBy(const Config &config, StringRef entry);

/// True for a path that is not there. A pattern that matches nothing may be waiting for its first.
bool isMissing(const Config &config, StringRef entry);

} // namespace gpurepro::nightly
