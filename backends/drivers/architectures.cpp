#include "backends/drivers/driver.h"
#include "backends/support/regex.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

/// The targets in one option: for `-gencode`, those of its `code=`.
Strings targetsOf(const Option &option) {
  static const LazyRE2 target = {R"(([\w:+-]+))"};
  StringRef list = option.value;
  if (option.name == "-gencode")
    list = list.split("code=").second.split("arch=").first;
  return allGroups(list, *target);
}

/// With `-code`, nvcc's `-arch` names only the virtual architecture, and no target.
bool namesTargets(const Option &option, const std::vector<Option> &all) {
  return option.kind == FlagKind::Architecture &&
         (option.name != "-arch" ||
          llvm::none_of(all, [](const Option &other) { return other.name == "-code"; }));
}

} // namespace

Strings architecturesOf(const Command &command) {
  std::vector<Option> options = parseOptions(command);
  Strings archs;
  for (const Option &option : options)
    if (namesTargets(option, options))
      for (std::string &arch : targetsOf(option))
        addOnce(archs, std::move(arch));
  return archs;
}

Command keepArchitectures(const Command &command, const Strings &kept) {
  std::vector<Option> options = parseOptions(command), result;
  for (const Option &option : options) {
    Strings targets = namesTargets(option, options) ? targetsOf(option) : Strings();
    if (!std::erase_if(targets, [&](StringRef arch) { return !llvm::is_contained(kept, arch); })) {
      result.push_back(option);
    } else if (!targets.empty()) {
      std::string list = llvm::join(targets, ",");
      if (option.name == "-gencode")
        list = StringRef(option.value).split("code=").first.str() +
               "code=" + (targets.size() > 1 ? "[" + list + "]" : list);
      result.push_back(withValue(option, list));
    }
  }
  return makeCommand(command.role, result);
}

Command replaceArchitectures(const Command &command, const Strings &archs) {
  Command rest = without(command, {FlagKind::Architecture});
  return withFlags({command.role, driverOf(command.role).architectureFlags(archs)}, rest.args);
}

} // namespace gpurepro
