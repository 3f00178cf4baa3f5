// libFuzzer's entry to the scanner and the recognizers. docs/logs.md says how to run it.
#include "reproducer/diagnostics/recognize.h"
#include "reproducer/log/compare.h"
#include "reproducer/log/failure_json.h"

using namespace gpurepro;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  StringRef text(reinterpret_cast<const char *>(data), size);
  ScanResult result = scanText(text, Commands::List);
  for (const Failure &failure : result.failures)
    if (failure.line < 1 || failure.line > text.count('\n') + 1 || failure.count < 1)
      std::abort();
  printJson(contractJson(result, Commands::List));
  if (!compareScans(result, result).flags.empty())
    std::abort();
  diagnose(text, {Ending::Exited, 1});
  return 0;
}
