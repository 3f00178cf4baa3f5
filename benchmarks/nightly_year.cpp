// Ages a history by a year, with made-up results for the cells that it holds. Each night is
// compared and saved by the nightly job's own code; no compiler runs. One toolchain is rebuilt
// every night, a failure comes every few nights and stays a while, and the last night puts the real
// results back.
#include "backends/support/progress.h"
#include "reproducer/nightly/compare.h"
#include "reproducer/nightly/history_file.h"

#include <ctime>
#include <random>

namespace gpurepro::nightly {
namespace {

constexpr int nightsInAYear = 365, secondsInADay = 86'400;

struct FakeFailure {
  int night = 0;
  int length = 0;
  size_t firstCell = 0;
  size_t cells = 0;
};

Results realResults(const History &history) {
  Results results;
  for (const auto &[id, record] : history.cells) {
    Cell &cell = results.cells.emplace_back(Cell{.id = id,
                                                 .release = record.release,
                                                 .key = record.key,
                                                 .result = record.result,
                                                 .reason = record.reason,
                                                 .reusable = record.reusable});
    if (record.seen)
      cell.evidence = history.failures.at(record.seen).evidence;
  }
  return results;
}

void disturb(Results &results, int night, const std::vector<FakeFailure> &fakes) {
  std::string rebuilt = results.cells.back().id.toolchain;
  for (Cell &cell : results.cells)
    if (cell.id.toolchain == rebuilt)
      cell.key.replace(0, 3, std::to_string(night + 100));
  for (const FakeFailure &fake : fakes) {
    if (night >= fake.night + fake.length)
      continue;
    std::string output = "ptxas fatal   : Made-up fault " + std::to_string(fake.night) + "\n";
    for (Cell &cell :
         llvm::MutableArrayRef(results.cells).drop_front(fake.firstCell).take_front(fake.cells)) {
      cell.result = fake.cells % 5 ? Result::Fail : Result::Flaky;
      cell.evidence = Evidence{{.code = 255}, Stage::Ptxas, output};
    }
  }
}

Error addYear(const Path &file) {
  FileLock lock = TRY(lockHistory(file));
  History saved = TRY(loadHistory(file));
  if (saved.cells.empty())
    return badInput(file.string() + " holds no cells");
  const Results real = realResults(saved);
  History history = saved;
  int64_t time = std::time(nullptr) - (nightsInAYear + 1) * secondsInADay;
  for (auto &[number, night] : history.nights)
    night.time = time;
  std::mt19937 random(saved.cells.size());
  std::vector<FakeFailure> fakes;
  for (int night = 1; night <= nightsInAYear; ++night) {
    if (random() % 3 == 0)
      fakes.push_back({night, static_cast<int>(1 + random() % 30), random() % real.cells.size(),
                       1 + random() % 100});
    Results results = real;
    if (night < nightsInAYear)
      disturb(results, night, fakes);
    compare(history, {}, std::move(results), time += secondsInADay);
    for (auto &[id, failure] : history.failures)
      failure.investigation.attempts = Investigation::maxAttempts;
    closeReported(history);
    TRY(saveHistory(file, saved, history));
    saved = history;
  }
  progress::note("added " + counted(nightsInAYear, "night") + " with " +
                 counted(fakes.size(), "made-up failure"));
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
