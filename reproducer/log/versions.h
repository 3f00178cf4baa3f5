// The toolchain releases and architectures that a log mentions.
#pragma once

#include "reproducer/diagnostics/pattern.h"

namespace gpurepro {

/// `pattern` is matched starting at the cue. Its `version` group is a release of `family`.
struct VersionRule {
  const char *cues;
  Pattern pattern;
  const char *family;
};
const PatternTable<VersionRule> &versionTable();

class Versions {
public:
  void read(StringRef text);
  /// Names such as `cuda@12.4.131`, omitting any that is a prefix of another, like `cuda@12.4`.
  Strings names() const;
  /// The architectures named in the build's configuration.
  Strings archs;

private:
  void add(StringRef family, const Match &match);

  Strings seen;
  std::vector<std::string> lastText = std::vector<std::string>(versionTable().rows.size());
};

/// True if `name` equals `abbreviation` or extends it with more version components.
bool abbreviates(StringRef abbreviation, StringRef name);
StringRef familyOf(StringRef name);

} // namespace gpurepro
