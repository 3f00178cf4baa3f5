#include "reproducer/nightly/retention.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro::nightly {
namespace fs = std::filesystem;

std::string sealOf(const Path &folder) {
  std::set<std::string> entries;
  std::error_code why;
  for (fs::recursive_directory_iterator entry(folder, why), end; !why && entry != end;
       entry.increment(why))
    entries.insert(entry->path().lexically_relative(folder).string() + " " +
                   digest(readFileIfAny(entry->path()).value_or("")));
  return digest(shellJoin({entries.begin(), entries.end()}));
}

void discardCase(Dossier &dossier, const std::vector<Path> &userCases) {
  Path folder = std::exchange(dossier.folder, "");
  auto isUsed = [&](const Path &path) { return isInside(path, realPath(folder)); };
  if (folder.empty() || llvm::any_of(userCases, isUsed) || sealOf(folder) != dossier.seal)
    return;
  removeTree(folder);
  std::error_code notEmpty;
  fs::remove(folder.parent_path(), notEmpty);
}

std::vector<Dossier> forgetOldNights(Ledger &ledger, const Night &tonight, int64_t keepNights) {
  NightNumber oldest = tonight.number - keepNights + 1;
  ledger.nights.erase(ledger.nights.begin(), ledger.nights.lower_bound(oldest));
  std::erase_if(ledger.cells, [&](const auto &cell) {
    return cell.second.absentSince && cell.second.absentSince < oldest;
  });
  std::set<FailureId> inUse;
  for (const auto &[id, cell] : ledger.cells)
    inUse.insert({cell.seen, cell.failure});
  // One that was fixed tonight is still to be told of.
  for (const Finding &finding : tonight.findings)
    inUse.insert(finding.failure);
  std::vector<Dossier> forgotten;
  for (auto entry = ledger.failures.begin(); entry != ledger.failures.end();) {
    auto &[id, failure] = *entry;
    std::erase_if(failure.spells, [&](Spell spell) { return spell.last < oldest; });
    if (!failure.spells.empty() || inUse.contains(id)) {
      ++entry;
      continue;
    }
    forgotten.push_back(std::move(failure.dossier));
    entry = ledger.failures.erase(entry);
  }
  return forgotten;
}

} // namespace gpurepro::nightly
