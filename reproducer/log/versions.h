// The toolchain releases and architectures that a log mentions.
#pragma once

#include "reproducer/diagnostics/pattern.h"

namespace gpurepro {

/// `pattern` matches from the cue on. Its `version` is a release of `family`.
struct VersionRule {
  const char *cues;
  Pattern pattern;
  const char *family;
};
const PatternTable<VersionRule> &versionTable();

class Versions {
public:
  void read(StringRef text);
  /// Names such as `cuda@12.4.131`, without those that only abbreviate another.
  Strings names() const;
  /// From the build's configuration.
  Strings archs;

private:
  void add(StringRef family, const Match &match);

  Strings seen;
  std::vector<std::string> lastText = std::vector<std::string>(versionTable().rows.size());
};

/// True when `name` is `abbreviation`, or that with more numbers.
bool abbreviates(StringRef abbreviation, StringRef name);
StringRef familyOf(StringRef name);

} // namespace gpurepro
