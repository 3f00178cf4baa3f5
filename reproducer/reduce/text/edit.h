#pragma once

#include "reproducer/reduce/pass.h"
#include "reproducer/reduce/text/patch.h"

namespace gpurepro::reducer {

/// A menu of edits to one of the job's files. For `Order::Ranked`, give the best first.
Menu menuOf(const Job &job, const std::string &file, std::vector<Edit> edits);

/// Sorts by the tokens that each edit saves, the most first.
void rankBySaving(StringRef text, std::vector<Edit> &edits);

} // namespace gpurepro::reducer
