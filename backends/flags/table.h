// What each compiler's flags are. The rows live with their back ends.
#pragma once

#include "backends/flags/options.h"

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
  /// Flags apart by spaces; the spellings of one flag apart by `|`.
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

const FlagTable &nvccFlags();
const FlagTable &edgFlags();
const FlagTable &ptxasFlags();
const FlagTable &fatbinaryFlags();
/// Also hipcc's, and a host compiler's.
const FlagTable &clangFlags();
const FlagTable &clangFrontendFlags();
/// Of llc, opt, mlir-opt and `-mllvm`.
const FlagTable &llvmFlags();
const FlagTable &linkerFlags();
const FlagTable &generatorFlags();

const FlagTable &flagsOf(Role role);
std::vector<Option> parseOptions(const FlagTable &table, const Strings &args);
/// The table of the flags that a `FlagKind::Forward` option carries.
const FlagTable &forwardedFlags(const FlagTable &table, const Option &option);

} // namespace gpurepro
