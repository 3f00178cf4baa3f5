// One night on many machines: each shard leaves its results in a file, and one merge judges them.
#pragma once

#include "reproducer/nightly/measure.h"

namespace gpurepro::nightly {

/// `I/N`.
Expected<Shard> parseShard(StringRef text);

/// The shards of one night, in a folder that they and the merge all see.
class ShardFolder {
public:
  /// `run` tells this night's shards from those that an earlier one left.
  ShardFolder(const Path &output, const Config &config, const Rows &rows, std::string run);

  Path fileOf(Shard shard) const;
  Error write(Shard shard, Results results) const;
  /// A shard that is missing, damaged, or from another run or configuration is a loss.
  Results merge() const;
  /// Removes the shards' files, so that none is merged twice.
  void clear() const;

private:
  std::vector<Path> files() const;

  Path folder;
  std::string run;
  /// A digest of what decides which cells each shard has.
  std::string plan;
};

} // namespace gpurepro::nightly
