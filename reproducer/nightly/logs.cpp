#include "backends/support/regex.h"
#include "reproducer/log/tally.h"
#include "reproducer/nightly/measure.h"
#include "reproducer/steps/report/share.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro::nightly {
namespace {

/// The source path without what changes from night to night. In an absolute path, a folder becomes
/// `*` if it is temporary or has a digit, unless it names an architecture or a version like `v2`.
/// So /ci/build-41/a/k.cu and /ci/build-42/a/k.cu are both /ci/*/a/k.cu.
std::string stableSourcePath(const Failure &failure) {
  static const LazyRE2 generated = {R"(.*\d.*|tmp.+)"};
  static const LazyRE2 meaningful = {R"((sm|compute|gfx|v)_?\d+[a-z]?)"};
  Path source = fullSourcePath(failure), stable;
  if (!source.is_absolute())
    return source;
  // In an out-of-tree build, the path from the build folder leaves the workspace out.
  if (Path relative = source.lexically_relative(failure.folder);
      relative.string().starts_with("../"))
    source = relative;
  for (const Path &folder : source.parent_path()) {
    bool changes = stable == "/tmp" || matches(folder.string(), *generated);
    stable /= changes && !matches(folder.string(), *meaningful) ? "*" : folder;
  }
  return stable / source.filename();
}

/// A cell for each failure, in order. A log's own name often holds the date, so a cell is named
/// FILE#DIGEST after what failed and how. A bare crash adds -DIGEST for its source path.
std::vector<Cell> cellsOf(const ScanResult &scanned, const Path &log) {
  std::vector<Cell> cells;
  std::map<std::string, std::map<std::string, size_t>> filesByStablePath;
  PrivateNames inOpening = findPrivateNames(scanned.opening);
  for (const Failure &failure : scanned.failures) {
    const Signature &signature = failure.signature;
    std::string subject = failure.source.empty() ? failure.kernel : baseName(failure.source).str();
    std::string identity =
        spell(signature.kind) + signature.pass + comparableMessage(signature.message);
    std::string name = (subject.empty() ? spell(failure.tool) : abbreviate(subject, 200)) + "#" +
                       digest(identity).substr(0, 6);
    std::string source = stableSourcePath(failure);
    if (signature.bare && !source.empty()) {
      // One log has one workspace, so paths that differ within it are different files.
      auto &files = filesByStablePath[source];
      source += " " + std::to_string(
                          files.try_emplace(fullSourcePath(failure), files.size()).first->second);
      name += "-" + digest(source).substr(0, 6);
    }
    cells.push_back(
        {.id = {name, llvm::join(failure.archs, ","), logToolchain},
         .kind = CellKind::Log,
         .label = log.filename(),
         .location = log,
         .result = Result::Fail,
         .evidence = Evidence{.output = abbreviate(failure.output, 16 << 10),
                              .logged = signature,
                              .quotesSource = true,
                              .input = "log " + source},
         .privateNames = privateNamesOf({.failure = failure, .privateNames = inOpening})});
  }
  return cells;
}

} // namespace

const Failure *findLogFailure(const ScanResult &scanned, const Cell &cell) {
  std::vector<Cell> cells = cellsOf(scanned, cell.location);
  auto found = std::ranges::find(cells, cell.id, &Cell::id);
  return found == cells.end() ? nullptr : &scanned.failures[found - cells.begin()];
}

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
      if (Expected<ScanResult> scanned = scanLog(log))
        for (const Cell &cell : cellsOf(*scanned, log))
          cells.try_emplace(cell.id, cell);
      else
        TRY(recordAsMissing(scanned.takeError(), logToolchain, results.missing));
  }
  llvm::append_range(results.cells, llvm::make_second_range(cells));
  return Error::success();
}

} // namespace gpurepro::nightly
