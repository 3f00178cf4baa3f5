#include "tests/log/wrapping.h"

#include "backends/support/json.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro::test {
namespace {

auto eachLine(std::function<std::string(std::string, size_t)> change) {
  return [change = std::move(change)](StringRef text) {
    std::string wrapped;
    size_t number = 0;
    for (StringRef line : splitLines(text))
      wrapped += change(line.str(), number++) + "\n";
    return wrapped;
  };
}

/// `@` stands for two digits that change from line to line.
auto prefixed(StringRef prefix) {
  return eachLine([prefix](const std::string &line, size_t number) {
    return llvm::join(llvm::split(prefix, '@'), std::to_string(10 + number % 50)) + line;
  });
}

auto replaced(StringRef from, StringRef to) {
  return [=](StringRef text) { return llvm::join(llvm::split(text, from), to); };
}

auto folded(size_t width) {
  return eachLine([width](const std::string &line, size_t) {
    std::string wrapped;
    size_t column = 0;
    for (char byte : line) {
      if ((byte & 0xc0) != 0x80 && column++ == width) {
        wrapped += '\n';
        column = 1;
      }
      wrapped += byte;
    }
    return wrapped;
  });
}

} // namespace

const std::vector<Wrapping> &wrappings() {
  static const std::vector<Wrapping> all = {
      {"package", prefixed("widget-1.2.0: ")},
      {"buildx", prefixed("#12 3@.4 ")},
      {"actions", prefixed("2025-03-04T05:06:@.12345@Z ")},
      {"jenkins", prefixed("[2025-03-04T05:06:@.123Z] ")},
      {"nix", prefixed("widget> ")},
      {"msbuild", prefixed("3>")},
      {"compose", prefixed("builder-1  | ")},
      {"indent", prefixed("      ")},
      {"quote", prefixed("> ")},
      {"fence",
       [](StringRef text) { return "It fails:\n\n```\n" + text.str() + "```\nAny idea?\n"; }},
      {"colour", replaced("error", "\x1b[1m\x1b[31merror\x1b[0m")},
      {"crlf", replaced("\n", "\r\n")},
      {"nbsp", replaced("  ", "\xc2\xa0 ")},
      {"progress", eachLine([](const std::string &line, size_t number) {
         return number % 3 ? line : "fetching:  41%|####  | 4/9 [00:01<00:02]\r" + line;
       }),
       Effect::Overwrites},
      {"json",
       [](StringRef text) { return printJson(json::Object{{"log", jsonText(text)}}) + "\n"; }},
      {"json-lines", eachLine([](const std::string &line, size_t) {
         return printJson(json::Object{{"log", jsonText(line + "\n")}, {"stream", "stderr"}});
       })},
      {"fold-80", folded(80), Effect::Breaks},
      {"fold-120", folded(120), Effect::Breaks},
      {"flat", [](StringRef text) { return replaced("\n", " ")(text) + "\n"; }, Effect::Flattens},
  };
  return all;
}

} // namespace gpurepro::test
