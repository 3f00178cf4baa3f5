// The first layer of scanning: undo what terminals, CI systems and pasting did to a log. Each
// function undoes one layer of one kind of wrapping, and returns whether it found any.
#pragma once

#include "reproducer/log/block.h"

namespace gpurepro {

/// Undoes every layer, in whatever order they were put on.
void unwrap(Block &block);

bool joinHardWraps(Block &block);
bool joinWordWraps(Block &block);
bool joinCMakeParagraphs(Block &block);
bool joinSpackExcerpts(Block &block);
/// Non-breaking spaces, and progress that carriage returns glued on.
bool dropControls(Block &block);
/// Progress bars in flattened lines whose carriage returns became spaces too.
bool dropFlattenedBars(Block &block);
/// Colour, and HTML's entities.
bool dropMarkup(Block &block);
bool dropPrefixes(Block &block);
/// JSON strings and Python's `repr`.
bool decodeEscapes(Block &block);
/// Flattened lines that had a prefix are cut where it recurs; others where a line seems to start.
bool cutAtPrefixes(Block &block);
bool cutAtLineStarts(Block &block);

/// No terminal or editor is taken to be narrower.
constexpr size_t narrowestWrap = 60;

/// The pattern of tqdm's bar, from its percentage on.
constexpr const char *progressBar = R"(\d+%\|[^|\r]*\| *\S+ \[[^\]\r]*\])";

/// The length of what may be a per-line prefix at the start of `text`.
size_t prefixLength(StringRef text);
/// The offsets, ascending, at which a line of a build's output seems to start.
std::vector<size_t> lineStartsIn(StringRef text);
bool looksEscaped(StringRef line);

} // namespace gpurepro
