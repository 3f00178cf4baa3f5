// Passes that rely only on lines and brackets, and so work for any language.
#pragma once

#include "reproducer/steps/reduce/pass.h"
#include "reproducer/steps/reduce/text/patch.h"
#include "reproducer/steps/reduce/text/tokens.h"

namespace gpurepro::reducer {

std::vector<Edit> listItemRemovals(const Tokens &tokens);
/// Empties, unwraps and removes bracketed groups.
std::vector<Edit> bracketEdits(const Tokens &tokens);
/// Removes each run of up to `longest` tokens, counting a bracketed group as one token. Skips
/// removals that would leave an empty statement.
std::vector<Edit> tokenRemovals(const Tokens &tokens, size_t longest);

/// Two candidates: an empty source, and a source with only line `line` of `file`.
EditSet hintedLine(const Job &job, const std::string &file, unsigned line);
/// The fallback for a file that no language-specific pass can read.
Passes textPasses(const std::string &file);

} // namespace gpurepro::reducer
