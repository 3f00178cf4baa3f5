// Passes that know nothing of a language but its lines and brackets.
#pragma once

#include "reproducer/reduce/pass.h"
#include "reproducer/reduce/text/patch.h"
#include "reproducer/reduce/text/tokens.h"

namespace gpurepro::reducer {

/// Removes each item of each comma-separated list.
std::vector<Edit> listItemRemovals(const Tokens &tokens);
/// Empties, unwraps and removes bracketed groups.
std::vector<Edit> bracketEdits(const Tokens &tokens);
/// Removes each run of up to `longest` tokens, where a bracketed group counts as one, but
/// for those that would leave an empty statement.
std::vector<Edit> tokenRemovals(const Tokens &tokens, size_t longest);

/// The source with nothing in it, and with only one line of `file`.
Menu hintedLine(const Job &job, const std::string &file, unsigned line);
/// For a file that nothing better can read.
Passes textPasses(const std::string &file);

} // namespace gpurepro::reducer
