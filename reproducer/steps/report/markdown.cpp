#include "reproducer/steps/report/markdown.h"

#include "backends/support/regex.h"

#include <algorithm>

namespace gpurepro {

std::string plain(StringRef text) {
  static const LazyRE2 markup = {R"([\\`*_\[\]|~$!#])"};
  static const LazyRE2 mention = {R"((^|[^\w])@(\w[\w/-]*))"};
  std::string line = printable(text);
  std::ranges::replace(line, '\n', ' ');
  RE2::GlobalReplace(&line, *markup, R"(\\\0)");
  std::string escaped;
  for (char letter : line)
    escaped += letter == '<'   ? "&lt;"
               : letter == '>' ? "&gt;"
               : letter == '&' ? "&amp;"
                               : std::string(1, letter);
  RE2::GlobalReplace(&escaped, *mention, R"(\1@&#8203;\2)");
  return escaped;
}

std::string fenced(StringRef text, StringRef language) {
  std::string body = printable(text.rtrim()), fence = "```";
  while (StringRef(body).contains(fence))
    fence += '`';
  return fence + language.str() + "\n" + body + "\n" + fence + "\n";
}

} // namespace gpurepro
