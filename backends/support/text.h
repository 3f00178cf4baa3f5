// Small helpers for text that is shown to people or handed to a shell.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <algorithm>
#include <string>
#include <vector>

namespace gpurepro {

using llvm::StringRef;
using Strings = std::vector<std::string>;

/// Views into `text`, without their newlines.
std::vector<StringRef> splitLines(StringRef text);
Strings splitList(StringRef text, char separator);
/// Splits a command line as a POSIX shell would, expanding nothing.
Strings splitCommand(StringRef line);
/// One word for a POSIX shell, quoted only where it must be.
std::string shellQuote(StringRef word);
std::string shellJoin(const Strings &words);
/// Drops control characters but for newline and tab, so that a log cannot drive the terminal.
std::string printable(StringRef text);
/// At most `limit` bytes, ending in "..." where it was cut.
std::string abbreviate(StringRef text, size_t limit);
/// "1 run", "2 runs".
std::string counted(size_t count, StringRef noun);
/// Appends `item` unless it is there already.
template <class T>
void addOnce(std::vector<T> &list, std::type_identity_t<T> item) {
  if (std::ranges::find(list, item) == list.end())
    list.push_back(std::move(item));
}
/// 128 bits of BLAKE3, in hexadecimal.
std::string digest(StringRef bytes);

} // namespace gpurepro
