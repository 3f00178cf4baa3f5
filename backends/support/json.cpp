#include "backends/support/json.h"

namespace gpurepro {

json::Value jsonText(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

std::string printJson(const json::Value &value, unsigned indent) {
  std::string text;
  llvm::raw_string_ostream out(text);
  json::OStream(out, indent).value(value);
  return text;
}

Expected<json::Value> parseJsonValue(StringRef text) {
  constexpr int maxDepth = 200;
  int depth = 0;
  bool quoted = false;
  for (size_t at = 0; at < text.size(); ++at) {
    char letter = text[at];
    if (letter == '"')
      quoted = !quoted;
    else if (quoted)
      at += letter == '\\';
    else
      depth += (letter == '[' || letter == '{') - (letter == ']' || letter == '}');
    if (depth > maxDepth)
      return badInput("JSON is nested more than " + std::to_string(maxDepth) + " deep");
  }
  return json::parse(text);
}

} // namespace gpurepro
