// A stranger's text in Markdown, where it stays text.
#pragma once

#include "backends/support/text.h"

namespace gpurepro {

/// One line that Markdown and HTML leave alone, and that mentions nobody.
std::string plain(StringRef text);

/// A code block that nothing in `text` can close.
std::string fenced(StringRef text, StringRef language = "");

} // namespace gpurepro
