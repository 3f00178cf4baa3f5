// Takes out of a report what would tell who made it, or let someone act as them.
#pragma once

#include "backends/support/text.h"

#include <memory>

namespace re2 {
class RE2;
}

namespace gpurepro {

class Scrubber {
public:
  /// `evidence` is text in which user and host names show, in paths, prompts and variables. This
  /// machine's own names are known too.
  explicit Scrubber(StringRef evidence);
  ~Scrubber();

  /// Without home folders, user and host names, addresses and tokens. A name becomes the same word
  /// everywhere, so source that used it still compiles.
  std::string scrub(StringRef text) const;

private:
  std::vector<std::pair<std::unique_ptr<re2::RE2>, std::string>> names;
};

} // namespace gpurepro
