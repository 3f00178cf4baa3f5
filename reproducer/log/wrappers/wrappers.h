// The first layer of scanning: undo what terminals, CI systems and pasting did to a log.
//
//   12:00:01 #7 0.52 \e[31mptxas fatal   : Unresolved\e[0m     as saved by Jenkins from docker
//   ptxas fatal   : Unresolved                                after unwrapping
//
// Each function undoes one layer and returns whether it changed anything. It leaves the text alone
// if another kind of wrapping is evidently outermost. `unwrap` starts over after every change.
#pragma once

#include "reproducer/log/block.h"

namespace gpurepro {

/// Undoes every layer, in whatever order the layers were applied.
void unwrap(Block &block);

bool joinHardWraps(Block &block);
bool joinWordWraps(Block &block);
bool joinCMakeParagraphs(Block &block);
bool joinSpackExcerpts(Block &block);
/// Removes non-breaking spaces, and progress text that a carriage return overwrote.
bool dropControls(Block &block);
/// Removes progress bars from flattened lines, whose carriage returns became spaces too.
bool dropFlattenedBars(Block &block);
/// Removes colour codes and decodes HTML entities.
bool dropMarkup(Block &block);
bool dropPrefixes(Block &block);
/// Decodes JSON strings and Python's `repr`.
bool decodeEscapes(Block &block);
/// These split a flattened line where its prefix recurs, or else where a line seems to start.
bool cutAtPrefixes(Block &block);
bool cutAtLineStarts(Block &block);

/// The narrowest width at which a terminal or editor is assumed to wrap.
constexpr size_t narrowestWrap = 60;

/// The pattern of tqdm's bar, from its percentage on.
constexpr const char *progressBar = R"(\d+%\|[^|\r]*\| *\S+ \[[^\]\r]*\])";

/// The length of what may be a per-line prefix at the start of `text`.
size_t prefixLength(StringRef text);
/// The offsets, ascending, at which a line of a build's output seems to start.
std::vector<size_t> lineStartsIn(StringRef text);
bool looksEscaped(StringRef line);

} // namespace gpurepro
