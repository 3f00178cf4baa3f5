// Ages a history by a year, with made-up results for the cells that it holds. Each night is
// compared and saved by the nightly job's own code; no compiler runs. One toolchain is rebuilt
// every night, a failure comes every few nights and stays a while, and the last night puts the real
// results back.
#include "backends/support/progress.h"
#include "reproducer/nightly/compare.h"
#include "reproducer/nightly/history.h"

#include <ctime>
#include <random>

namespace gpurepro::nightly {
namespace {

constexpr int nightsInAYear = 365, secondsInADay = 86'400;

struct Outbreak {
  int night = 0;
  int length = 0;
  size_t firstCell = 0;
  size_t cells = 0;
};

Results realResults(const Ledger &ledger) {
  Results results;
  for (const auto &[id, record] : ledger.cells) {
    Cell &cell = results.cells.emplace_back(Cell{.id = id,
                                                 .release = record.release,
                                                 .key = record.key,
                                                 .result = record.result,
                                                 .reason = record.reason,
                                                 .reusable = record.reusable});
    if (record.seen)
      cell.evidence = ledger.failures.at(record.seen).evidence;
  }
  return results;
}

void disturb(Results &results, int night, const std::vector<Outbreak> &outbreaks) {
  std::string rebuilt = results.cells.back().id.lane;
  for (Cell &cell : results.cells)
    if (cell.id.lane == rebuilt)
      cell.key.replace(0, 3, std::to_string(night + 100));
  for (const Outbreak &outbreak : outbreaks) {
    if (night >= outbreak.night + outbreak.length)
      continue;
    std::string output = "ptxas fatal   : Made-up fault " + std::to_string(outbreak.night) + "\n";
    for (Cell &cell : llvm::MutableArrayRef(results.cells)
                          .drop_front(outbreak.firstCell)
                          .take_front(outbreak.cells)) {
      cell.result = outbreak.cells % 5 ? Result::Fail : Result::Flaky;
      cell.evidence = Evidence{{.code = 255}, Stage::Ptxas, output};
    }
  }
}

Error addYear(const Path &file) {
  FileLock lock = TRY(lockHistory(file));
  Ledger saved = TRY(loadHistory(file));
  if (saved.cells.empty())
    return badInput(file.string() + " holds no cells");
  const Results real = realResults(saved);
  Ledger ledger = saved;
  int64_t time = std::time(nullptr) - (nightsInAYear + 1) * secondsInADay;
  for (auto &[number, night] : ledger.nights)
    night.time = time;
  std::mt19937 random(saved.cells.size());
  std::vector<Outbreak> outbreaks;
  for (int night = 1; night <= nightsInAYear; ++night) {
    if (random() % 3 == 0)
      outbreaks.push_back({night, static_cast<int>(1 + random() % 30), random() % real.cells.size(),
                           1 + random() % 100});
    Results results = real;
    if (night < nightsInAYear)
      disturb(results, night, outbreaks);
    compare(ledger, {}, std::move(results), time += secondsInADay);
    for (auto &[id, failure] : ledger.failures)
      failure.dossier.attempts = Dossier::maxAttempts;
    closeReported(ledger);
    TRY(saveHistory(file, saved, ledger));
    saved = ledger;
  }
  progress::note("added " + counted(nightsInAYear, "night") + " with " +
                 counted(outbreaks.size(), "made-up failure"));
  return Error::success();
}

} // namespace
} // namespace gpurepro::nightly

int main(int argc, char **argv) {
  using namespace gpurepro;
  Error error = argc == 2 ? nightly::addYear(argv[1]) : badInput("usage: nightly-year HISTORY");
  if (!error)
    return 0;
  progress::note(toProblem(std::move(error)).text());
  return 1;
}
