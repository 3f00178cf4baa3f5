#include "reproducer/replay/escapes.h"

#include "backends/drivers/sanitize.h"
#include "backends/support/regex.h"

namespace gpurepro {

std::string findEscape(const Files &files) {
  static const LazyRE2 splice = {R"((?:\\|\?\?/)[ \t\r]*\n)", RE2::Latin1};
  static const LazyRE2 reader = {
      R"(((?:#|%:|\?\?=)[ \t]*(?:include|import|embed|line\b|\d|/\*).*|\.(?:incbin|include)\b.*))",
      RE2::Latin1};
  static const LazyRE2 named = {R"(#[ \t]*(?:\w+[ \t]*)+["<]([^">]+)[">][\s\d]*(?://.*)?)",
                                RE2::Latin1};
  for (const auto &[name, contents] : files) {
    std::string text = contents;
    RE2::GlobalReplace(&text, *splice, "");
    for (const std::string &line : allGroups(text, *reader)) {
      std::string path;
      if (!matches(line, *named, &path))
        return line;
      Path beside = (Path(name).parent_path() / path).lexically_normal();
      if (!staysInside(path) && !isSystemInclude(path) && !files.contains(beside))
        return line;
    }
  }
  return "";
}

} // namespace gpurepro
