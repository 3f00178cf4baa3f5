// What each compiler's flags are. The rows live with their drivers.
#pragma once

#include "backends/drivers/options.h"

namespace gpurepro {

enum class FlagForm {
  Bare,   ///< `-c`
  Value,  ///< `-arch sm_80` or `-arch=sm_80`
  Short,  ///< `-I dir` or `-Idir`
  Joined, ///< `-O3`, `-std=c++20`: any flag that starts so.
  Switch, ///< `-fPIC`: any flag that starts so and has no `=`.
};

struct FlagTable;

struct FlagRow {
  FlagKind kind;
  FlagForm form;
  /// Spaces separate the flags, and `|` separates the spellings of one flag.
  const char *flags;
  /// For `FlagKind::Forward`: whose flags these are.
  const FlagTable &(*forwardsTo)() = nullptr;
};

/// The longest spelling that fits a word wins.
struct FlagTable {
  struct Spelling {
    StringRef text;
    StringRef name;
    FlagRow row;
  };
  FlagTable(std::initializer_list<FlagRow> rows);
  std::vector<Spelling> spellings;
};

const FlagTable &flagsOf(Role role);
/// For `FlagRow::forwardsTo`, where the flags are another folder's.
template <Role Target>
const FlagTable &flagsOfRole() {
  return flagsOf(Target);
}
/// The flags of the roles that gpurepro carries out itself, and of TensorFlow's own generator.
const FlagTable &builtInFlags();

std::vector<Option> parseOptions(const FlagTable &table, const Strings &args);
/// The table of the flags that a `FlagKind::Forward` option carries.
const FlagTable &forwardedFlags(const FlagTable &table, const Option &option);

} // namespace gpurepro
