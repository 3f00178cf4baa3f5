#include "reproducer/nightly/outputs/view.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro::nightly {

Error prepareOutputFolder(const Path &folder) {
  for (std::string name : {junitFile, summaryFile, pageFile}) {
    Path file = folder / name;
    if (isFolder(file) ||
        !StringRef(readFileIfAny(file).value_or(reportMark)).take_front(200).contains(reportMark))
      return badInput(file.string() + " is not the nightly job's, and would be replaced",
                      "name another folder with -o");
    // Remove partial files left by a killed run.
    for (const Path &other : listFolder(folder))
      if (other.extension() == ".partial" && other.stem().stem() == name)
        removeTree(other);
  }
  return makeFolder(folder);
}

Error writeOutputs(const Settings &settings, const Night &night, const History &history) {
  ReportView view(settings, night, history);
  TRY(writeFile(settings.outputFolder / pageFile, pageText(view)));
  TRY(writeFile(settings.outputFolder / summaryFile, summaryText(view)));
  return writeFile(settings.outputFolder / junitFile, junitText(view));
}

std::string tallyLine(const NightRecord &night) {
  Strings parts;
  for (Status status : {Status::New, Status::Fixed, Status::Known, Status::Flaky, Status::Lost,
                        Status::Skipped, Status::Pass})
    if (night.count(status) || status == Status::New)
      parts.push_back(std::to_string(night.count(status)) + " " + spell(status));
  return llvm::join(parts, ", ") + "; " + counted(night.cells, "cell") + ", " +
         std::to_string(night.cached) + " unchanged";
}

std::string describe(const Boundary &boundary) {
  std::string text = boundary.change == Change::Regression
                         ? "passes on " + boundary.good + ", fails on " + boundary.bad
                         : "fails on " + boundary.bad + ", passes again on " + boundary.good;
  return boundary.between.empty()
             ? text
             : text + " (" + llvm::join(boundary.between, ", ") + " could not tell)";
}

} // namespace gpurepro::nightly
