// The second line of defence for a report: patterns for what would tell who made it, or let someone
// act as them. The first is share.h, which leaves out all that the failure does not need.
#pragma once

#include "reproducer/log/private_names.h"

#include <memory>

namespace re2 {
class RE2;
}

namespace gpurepro {

class Scrubber {
public:
  /// Knows the names in `known`, and this machine's own.
  explicit Scrubber(PrivateNames known);
  ~Scrubber();

  /// Without private folders, user and host names, addresses and tokens. A name or folder becomes
  /// the same word everywhere.
  std::string scrub(StringRef text);
  /// The same for source or IR, which must still compile: `a.b.org` and `x /y/z` are code there,
  /// except in strings, comments and directives.
  std::string scrubCode(StringRef text);

private:
  std::string withoutPlaces(StringRef text);
  std::string withoutSecrets(std::string text) const;
  std::string standInFor(StringRef path);

  std::vector<std::pair<std::unique_ptr<re2::RE2>, std::string>> names;
  /// A private folder's stand-in is its number here.
  Strings folders;
};

} // namespace gpurepro
