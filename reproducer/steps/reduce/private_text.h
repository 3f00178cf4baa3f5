// Takes out of a repro the user's words that the failure does not need.
//
// No pattern can tell a secret from other text, so this is done by experiment, as reduction is.
// Each comment, string, define and folder name is removed, and stays out if the repro still fails
// on the bad toolchain and passes on the good one. For example:
//
//   nvcc -Isrc/acme -DKEY=k3y src/acme/k.cu        nvcc -DKEY k.cu
//   // ask jsmith                             ->
//   auto s = "db.acme.io"; f(KEY);                 auto s = ""; f(KEY);
#pragma once

#include "reproducer/steps/reduce/reduce.h"

namespace gpurepro {

enum class Naming { Keep, Anonymize };

struct PublicJob {
  Job job;
  /// The failure as `job` shows it, which may have other names in it.
  Signature signature;
};

/// With `Naming::Anonymize`, identifiers and files are renamed too, as `id001`, `id002` and so on.
Expected<PublicJob> dropPrivateText(Session &session, ReduceRequest request, Naming naming);

} // namespace gpurepro
