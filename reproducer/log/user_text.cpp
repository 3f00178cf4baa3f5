#include "reproducer/log/user_text.h"

#include "reproducer/log/input.h"

namespace gpurepro {

Expected<std::string> readUserText(const Path &file) {
  struct Whole : TextSink {
    void begin(StringRef) override {}
    void write(StringRef piece) override { text += piece; }
    void end() override {}
    std::string text;
  } whole;
  if (readFileIfAny(file) != "")
    TRY(readLog(file, whole));
  StringRef text = whole.text;
  text.consume_front("\xef\xbb\xbf");
  return text.str();
}

} // namespace gpurepro
