#include "reproducer/log/scan.h"
#include "reproducer/nightly/measure.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro::nightly {
namespace {

/// Named by what failed and how, since a log's own name often holds the date.
Cell cellOf(const Failure &failure, const Path &log) {
  const Signature &signature = failure.signature;
  std::string subject = failure.source.empty() ? failure.kernel : baseName(failure.source).str();
  std::string identity =
      spell(signature.kind) + signature.pass + comparableMessage(signature.message);
  std::string name = (subject.empty() ? spell(failure.tool) : abbreviate(subject, 200)) + "#" +
                     digest(identity).substr(0, 6);
  return {.id = {name, llvm::join(failure.archs, ","), logToolchain},
          .kind = CellKind::Log,
          .label = log.filename(),
          .location = log,
          .result = Result::Fail,
          .evidence = Evidence{.output = abbreviate(failure.output, 16 << 10),
                               .logged = signature,
                               .quotesSource = true}};
}

Error addFailuresOf(const Path &log, std::map<CellId, Cell> &cells) {
  ScanResult scanned = TRY(scanLog(log));
  for (const Failure &failure : scanned.failures) {
    Cell cell = cellOf(failure, log);
    cells.try_emplace(cell.id, cell);
  }
  return Error::success();
}

} // namespace

Error addLogFailures(const Config &config, Results &results) {
  std::map<CellId, Cell> cells;
  for (const std::string &entry : config.logs) {
    std::vector<Path> logs;
    for (const Path &path : pathsNamedBy(config, entry))
      llvm::append_range(logs, isFolder(path) ? listFolder(path) : std::vector{path});
    std::erase_if(logs, [](const Path &log) {
      std::error_code gone;
      return !isFile(log) || log.filename().string().starts_with('.') ||
             std::filesystem::is_empty(log, gone);
    });
    if (isMissing(config, entry))
      results.missing.push_back({logToolchain, "there is nothing at " + entry});
    for (const Path &log : logs)
      TRY(recordAsMissing(addFailuresOf(log, cells), logToolchain, results.missing));
  }
  llvm::append_range(results.cells, llvm::make_second_range(cells));
  return Error::success();
}

} // namespace gpurepro::nightly
