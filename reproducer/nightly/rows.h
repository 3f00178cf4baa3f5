// The kernels and saved cases that a configuration names.
#pragma once

#include "kernels/catalog/catalog.h"
#include "reproducer/case/case.h"
#include "reproducer/nightly/config.h"
#include "reproducer/nightly/results.h"

namespace gpurepro::nightly {

struct Rows {
  std::vector<kernels::Kernel> kernels;
  /// Keyed by folder or bundle name, or by path if two cases have the same name.
  std::map<std::string, Case> cases;
  /// Every path that `cases` names, whether or not it could be read.
  std::vector<Path> casePaths;
  std::vector<MissingInput> missing;
};

/// A case that cannot be read goes in `Rows::missing`.
Expected<Rows> loadRows(const Config &config, Isolation isolation);

/// Expands an entry of `cases` or `logs`, which is a path or a glob.
std::vector<Path> pathsNamedBy(const Config &config, StringRef entry);

/// True if a plain path does not exist. A glob that matches nothing is not missing.
bool isMissing(const Config &config, StringRef entry);

} // namespace gpurepro::nightly
