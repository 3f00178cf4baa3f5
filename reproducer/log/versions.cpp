#include "reproducer/log/versions.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro {

const PatternTable<VersionRule> &versionTable() {
  // clang-format off
  static const PatternTable<VersionRule> table = {
    {"/cuda-1|/cuda/1|CUDA\\v|CUDA/v|\\CUDA 1", R"(^(?:/cuda[-/]|CUDA.v|.CUDA )(?P<version>\d\d\.\d)\b)", "cuda"},
    {"is NVIDIA ", R"(^is NVIDIA (?P<version>\d+\.\d+\.\d+))", "cuda"},
    {"tools, release", R"(^tools, release [\d.]+, V(?P<version>\d+\.\d+\.\d+))", "cuda"},
    {"cuda-nvcc|cuda_nvcc", R"(^cuda.nvcc(?:-(?:impl|tools)|[-_]cu\d\d|-\d\d-\d)?(?:[-= ]+(?:[a-z]\w+ +)?)(?P<version>1\d\.\d\.\d+))", "cuda"},
    {"Found CUDA", R"~(^Found CUDA(?:Toolkit)?: .*?version "(?P<version>\d+\.\d+(?:\.\d+)?))~", "cuda"},
    {"HERMETIC_CUDA_VERSION", R"~(^HERMETIC_CUDA_VERSION="?(?P<version>\d+\.\d+))~", "cuda"},
    {"VER_MAJOR__=", R"(^VER_MAJOR__=(?P<version>\d+)\s+-D__CUDACC_VER_MINOR__=(?P<minor>\d+)\s+-D__CUDACC_VER_BUILD__=(?P<patch>\d+))", "cuda"},
    {"current version is '", R"(^current version is '(?P<version>\d\.\d)')", "ptx"},
    {"/rocm-4|/rocm-5|/rocm-6|/rocm-7|/rocm-8", R"(^/rocm-(?P<version>\d\.\d+(?:\.\d+)?))", "rocm"},
    {"rocm-hip|rocm-core|hip-runtime-amd", R"(^(?:rocm-hip|rocm-core|hip-runtime-amd)(?:-devel|-dev)?[-= ]+(?:[a-z]\w+ +)?(?P<version>\d\.\d+\.\d)\b)", "rocm"},
    {" roc-", R"(^ roc-(?P<version>\d\.\d+\.\d+))", "rocm"},
    {"HIP version: ", R"(^HIP version: (?P<version>\d\.\d+))", "rocm"},
    {"clang version |LLVM version |is Clang ", R"(^(?:clang version|LLVM version|is Clang) (?P<version>\d\d)\.\d)", "llvm"},
    {"/llvm-1|/llvm-2|clang-1|clang-2|clang++-1|clang++-2|llc-1|llc-2|libLLVM", R"(^(?:/llvm-|clang(?:\+\+)?-|llc-|libLLVM(?:-|\.so\.))(?P<version>\d\d)\b)", "llvm"},
    {"is GNU ", R"(^is GNU (?P<version>\d+\.\d+\.\d+))", "gcc"},
    {"g++-8|g++-9|g++-1|/gcc-8|/gcc-9|/gcc-1|/c++/8|/c++/9|/c++/1|gcc-toolset-|gcc version ", R"(^(?:g\+\+-|/gcc-|gcc-toolset-|/c\+\+/|gcc version )(?P<version>[89]|1\d)\b)", "gcc"},
    {"CUDA_ARCHITECTURES|HIP_ARCHITECTURES|GPU_TARGETS|COMPUTE_CAPABILITIES|CUDA_ARCH_LIST=|ROCM_ARCH=",
     R"~(^\w+(?::STRING)?=["']?(?P<version>(?:(?:sm_|compute_|gfx)?\d[\w.:+-]*[;,]?)+))~", "archs"},
  };
  // clang-format on
  return table;
}

namespace {

/// The CUDA releases whose ptxas takes this PTX version and no newer.
constexpr std::pair<StringRef, StringRef> releaseOfPtx[] = {
    {"7.0", "11.0"}, {"7.1", "11.1"}, {"7.2", "11.2"}, {"7.3", "11.3"}, {"7.4", "11.4"},
    {"7.5", "11.5"}, {"7.6", "11.6"}, {"7.7", "11.7"}, {"7.8", "11.8"}, {"8.0", "12.0"},
    {"8.1", "12.1"}, {"8.2", "12.2"}, {"8.3", "12.3"}, {"8.4", "12.4"}, {"8.5", "12.6"},
    {"8.5", "12.5"}, {"8.7", "12.8"}, {"8.8", "12.9"}, {"9.0", "13.0"}, {"9.1", "13.1"},
    {"9.2", "13.2"},
};

constexpr size_t mostNames = 64;

/// `8.6+PTX` and `86-real` give `sm_86`.
std::string architectureNamed(StringRef item) {
  if (!llvm::isDigit(item.front()))
    return item.str();
  std::string number = item.take_until([](char c) { return c == '-' || c == '+'; }).str();
  std::erase(number, '.');
  return (item.ends_with("-virtual") ? "compute_" : "sm_") + number;
}

} // namespace

StringRef familyOf(StringRef name) { return name.split('@').first; }

bool abbreviates(StringRef abbreviation, StringRef name) {
  return name.consume_front(abbreviation) && (name.empty() || name.starts_with("."));
}

void Versions::add(StringRef family, const Match &match) {
  StringRef version = match["version"];
  if (family == "archs") {
    llvm::SmallVector<StringRef> items;
    llvm::SplitString(version, items, ";,");
    for (StringRef item : items)
      addOnce(archs, architectureNamed(item));
  } else if (family == "ptx") {
    for (auto [isa, release] : releaseOfPtx)
      if (isa == version)
        addOnce(seen, "cuda@" + release.str());
  } else if (match["patch"].empty()) {
    addOnce(seen, (family + "@" + version).str());
  } else {
    addOnce(seen, (family + "@" + version + "." + match["minor"] + "." + match["patch"]).str());
  }
}

void Versions::read(StringRef text) {
  const PatternTable<VersionRule> &table = versionTable();
  table.finder.search(text, [&](unsigned row, size_t at) {
    StringRef there = text.substr(at, 200);
    // Skip a repeat of the last match: every command of a build names the same folders.
    if (StringRef last = lastText[row]; !last.empty() && there.starts_with(last))
      return true;
    if (std::optional<Match> match = table.rows[row].pattern.find(there)) {
      add(table.rows[row].family, *match);
      lastText[row] = there.take_front(match->whole().size() + 1);
    }
    return seen.size() < mostNames && archs.size() < mostNames;
  });
}

Strings Versions::names() const {
  Strings names;
  for (const std::string &name : seen)
    if (llvm::none_of(seen,
                      [&](StringRef other) { return other != name && abbreviates(name, other); }))
      names.push_back(name);
  return names;
}

} // namespace gpurepro
