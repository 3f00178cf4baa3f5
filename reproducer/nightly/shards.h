// Splits a night across machines. Each shard writes its results to a file, and a merge reads them.
#pragma once

#include "reproducer/nightly/measure.h"

namespace gpurepro::nightly {

/// Parses `I/N`.
Expected<Shard> parseShard(StringRef text);

/// The shards of one night, in a folder that they and the merge all see.
class ShardFolder {
public:
  /// `run` distinguishes this night's shard files from older ones.
  ShardFolder(const Path &output, const Config &config, const Rows &rows, std::string run);

  Path fileOf(Shard shard) const;
  Error write(Shard shard, Results results) const;
  /// A shard that is absent, damaged, or from another run or configuration is reported missing.
  Results merge() const;
  /// Removes the shards' files, so that none is merged twice.
  void clear() const;

private:
  std::vector<Path> files() const;

  Path folder;
  std::string run;
  /// A digest of the configuration that assigns cells to shards.
  std::string plan;
};

} // namespace gpurepro::nightly
