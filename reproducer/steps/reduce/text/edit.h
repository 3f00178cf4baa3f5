#pragma once

#include "reproducer/steps/reduce/pass.h"
#include "reproducer/steps/reduce/text/patch.h"

namespace gpurepro::reducer {

/// An edit set for one of the job's files, in the given order.
EditSet editSetOf(const Job &job, const std::string &file, std::vector<Edit> edits);
/// Like `editSetOf`, with the edits that save the most tokens first.
EditSet rankedBySaving(const Job &job, const std::string &file, std::vector<Edit> edits);

} // namespace gpurepro::reducer
