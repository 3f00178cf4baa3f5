#pragma once

#include "reproducer/reduce/pass.h"
#include "reproducer/reduce/text/patch.h"

namespace gpurepro {

/// Of patches that overlap, the one that begins first wins, and then the longer one.
std::string patched(StringRef text, Edit patches);

/// A menu of edits to one of the job's files. For `Order::Ranked`, give the best first.
Menu menuOf(const Job &job, const std::string &file, std::vector<Edit> edits);

/// Sorts by the bytes that each edit saves, the most first.
void rankBySaving(std::vector<Edit> &edits);

} // namespace gpurepro
