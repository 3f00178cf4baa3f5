#include "reproducer/log/compare.h"

#include "backends/drivers/options.h"
#include "reproducer/log/command_line.h"
#include "reproducer/log/versions.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

namespace gpurepro {
namespace {

using Set = std::set<std::string>;

Difference differenceOf(const Set &bad, const Set &good) {
  Difference change;
  std::ranges::set_difference(good, bad, std::back_inserter(change.removed));
  std::ranges::set_difference(bad, good, std::back_inserter(change.added));
  return change;
}

/// Those of `ours` that are of a family that `theirs` has, and are none of its releases.
Strings releasesOnlyIn(const Strings &ours, const Strings &theirs) {
  Strings only;
  for (const std::string &name : ours)
    if (llvm::any_of(theirs, [&](StringRef it) { return familyOf(it) == familyOf(name); }) &&
        llvm::none_of(theirs,
                      [&](StringRef it) { return abbreviates(it, name) || abbreviates(name, it); }))
      only.push_back(name);
  return only;
}

struct Side {
  Set flags;
  Set archs;
  bool hasCommands = false;

  void add(const LoggedCommand &command) {
    using enum FlagKind;
    hasCommands = true;
    archs.insert(command.archs.begin(), command.archs.end());
    // Paths differ between any two checkouts.
    for (const Option &option : parseOptions(commandOf(command.argv)))
      if (!llvm::is_contained(
              {Input, Output, Bookkeeping, Architecture, IncludeFolder, ResponseFile}, option.kind))
        flags.insert(llvm::join(option.words, " "));
  }
};

Side sideOf(const ScanResult &scan, const Set &sources) {
  Side side;
  for (const LoggedCommand &command : scan.commands)
    if (sources.empty() || sources.contains(baseName(command.source).str()))
      side.add(command);
  if (side.archs.empty())
    side.archs.insert(scan.archs.begin(), scan.archs.end());
  return side;
}

} // namespace

Comparison compareScans(const ScanResult &bad, const ScanResult &good) {
  Set sources;
  for (const Failure &failure : bad.failures)
    if (!failure.source.empty())
      sources.insert(baseName(failure.source).str());
  Side before = sideOf(good, sources);
  Side after = sideOf(bad, sources);
  if (!before.hasCommands)
    before = sideOf(good, {});
  if (!after.hasCommands)
    after = sideOf(bad, {});
  Comparison comparison;
  comparison.toolchains = {releasesOnlyIn(good.toolchains, bad.toolchains),
                           releasesOnlyIn(bad.toolchains, good.toolchains)};
  comparison.comparedFlags = before.hasCommands && after.hasCommands;
  if (comparison.comparedFlags)
    comparison.flags = differenceOf(after.flags, before.flags);
  if (!before.archs.empty() && !after.archs.empty())
    comparison.archs = differenceOf(after.archs, before.archs);
  return comparison;
}

} // namespace gpurepro
