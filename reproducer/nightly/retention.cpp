#include "reproducer/nightly/retention.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro::nightly {
namespace fs = std::filesystem;

std::string digestOfFolder(const Path &folder) {
  std::set<std::string> entries;
  std::error_code why;
  for (fs::recursive_directory_iterator entry(folder, why), end; !why && entry != end;
       entry.increment(why))
    entries.insert(entry->path().lexically_relative(folder).string() + " " +
                   digest(readFileIfAny(entry->path()).value_or("")));
  return digest(shellJoin({entries.begin(), entries.end()}));
}

void discardCase(Investigation &investigation, const std::vector<Path> &userCases) {
  Path folder = std::exchange(investigation.folder, "");
  auto isUsed = [&](const Path &path) { return isInside(path, realPath(folder)); };
  if (folder.empty() || llvm::any_of(userCases, isUsed) ||
      digestOfFolder(folder) != investigation.folderDigest)
    return;
  removeTree(folder);
  std::error_code notEmpty;
  fs::remove(folder.parent_path(), notEmpty);
}

std::vector<Investigation> forgetOldNights(History &history, const Night &tonight,
                                           int64_t keepNights) {
  NightNumber oldest = tonight.number - keepNights + 1;
  history.nights.erase(history.nights.begin(), history.nights.lower_bound(oldest));
  std::erase_if(history.cells, [&](const auto &cell) {
    return cell.second.absentSince && cell.second.absentSince < oldest;
  });
  std::set<FailureId> inUse;
  for (const auto &[id, cell] : history.cells)
    inUse.insert({cell.seen, cell.failure});
  // Keep failures that were fixed tonight, because the reports list them.
  for (const Finding &finding : tonight.findings)
    inUse.insert(finding.failure);
  std::vector<Investigation> forgotten;
  for (auto &[id, failure] : history.failures) {
    std::erase_if(failure.streaks, [&](Streak streak) { return streak.last < oldest; });
    if (!failure.streaks.empty())
      inUse.insert(id);
    else if (!inUse.contains(id))
      forgotten.push_back(failure.investigation);
  }
  std::erase_if(history.failures, [&](const auto &entry) { return !inUse.contains(entry.first); });
  return forgotten;
}

} // namespace gpurepro::nightly
