#include "reproducer/reconstruct/project_files.h"

#include "backends/flags/sanitize.h"
#include "backends/support/regex.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

constexpr size_t maxCaseBytes = 256 << 20;

bool isLibraryHeader(StringRef name) {
  static const LazyRE2 toolkit = {
      R"(^(?:cuda|cub/|thrust/|crt/|nv/|hip/|cooperative_groups|mma\.h))"};
  return occurs(name, *toolkit) ||
         !globPaths("/usr/include/{,c++/*/,*-linux-gnu/}" + name.str()).empty();
}

Path commonFolder(Path folder, const Path &other) {
  while (!isInside(other, folder))
    folder = folder.parent_path();
  return folder;
}

/// Files far apart share only folders such as /home, whose names would give away the user's.
Path neighbourhoodOf(const Path &file) {
  Path top;
  for (const Path &part : file.parent_path())
    if (std::distance(top.begin(), top.end()) < (top == "/root" ? 2 : 3))
      top /= part;
  return top;
}

} // namespace

bool belongsToToolchain(const Path &path) {
  static const LazyRE2 installed = {
      R"(^/(?:usr/local|opt)/(?:cuda|rocm|nvidia)|^/usr/lib(?:64)?/(?:llvm|clang|gcc)|GPU Computing Toolkit|/targets/\w+-linux/include)"};
  return occurs(path.string(), *installed) || isFile(path / "cuda_runtime.h") ||
         isFile(path / "hip/hip_version.h");
}

std::optional<Path> ProjectFiles::resolve(StringRef name, const Path &beside) {
  if (name.starts_with("/"))
    return isSystemInclude(name.str()) ? std::nullopt : tree.findFile(name);
  auto in = [&](const Path &folder) -> std::optional<Path> {
    Path path = (folder / name.str()).lexically_normal();
    return !folder.empty() && isFile(path) && tree.allows(path) ? std::optional(path)
                                                                : std::nullopt;
  };
  if (std::optional<Path> found = in(beside))
    return found;
  for (const Path &folder : includeFolders)
    if (std::optional<Path> found = in(folder))
      return found;
  if (completeness == IncludePath::Whole || !staysInside(name) || isLibraryHeader(name))
    return std::nullopt;
  std::optional<Path> found = tree.search(Path(name.str()).lexically_normal());
  if (found) {
    Path folder = *found;
    for ([[maybe_unused]] const Path &part : Path(name.str()).lexically_normal())
      folder = folder.parent_path();
    includeFolders.push_back(guessed.emplace_back(folder));
  }
  return found;
}

Error ProjectFiles::add(const Path &file) {
  if (texts.contains(file))
    return Error::success();
  bytes += (texts[file] = TRY(readFile(file))).size();
  if (bytes > maxCaseBytes)
    return badInput("the source and its headers are larger than the limit of 256 MiB");
  order.push_back(file);
  if (order.size() > scanned + 1) // A caller is already working through the list.
    return Error::success();
  for (; scanned < order.size(); ++scanned)
    TRY(scan(Path(order[scanned])));
  return Error::success();
}

Error ProjectFiles::addNamedIn(StringRef macros, const Path &beside) {
  static const LazyRE2 header = {R"(([\w./+-]+\.(?:h|hh|hpp|hxx|cuh|inl|inc|ipp|def))\b)"};
  for (const std::string &name : allGroups(macros, *header))
    if (std::optional<Path> found = resolve(name, beside))
      TRY(add(*found));
  return Error::success();
}

Error ProjectFiles::scan(const Path &file) {
  static const LazyRE2 directive = {
      R"((?m)(?:^|\xef\xbb\xbf)[ \t]*#[ \t]*((?:include|include_next|import|embed|define)\b.*))",
      RE2::Latin1};
  static const LazyRE2 include = {R"(^(\w+)\s*(["<])([^">]+)[">])"};
  for (const std::string &line : allGroups(texts[file], *directive)) {
    std::string keyword, quote, name;
    if (!occurs(line, *include, &keyword, &quote, &name)) {
      TRY(addNamedIn(line, file.parent_path()));
      continue;
    }
    std::optional<Path> found = resolve(name, quote == "\"" ? file.parent_path() : Path());
    if (found && name.starts_with('/'))
      absoluteIncludes.emplace_back(file, name, *found);
    if (found)
      TRY(add(*found));
    if (keyword == "include_next")
      for (const Path &folder : std::vector(includeFolders))
        if (std::optional<Path> next = resolve(name, folder))
          TRY(add(*next));
  }
  return Error::success();
}

void ProjectFiles::layOut() {
  std::vector<Path> neighbourhoods;
  auto cover = [&](const Path &file, const Path &folder) {
    size_t index = llvm::find(neighbourhoods, neighbourhoodOf(file)) - neighbourhoods.begin();
    if (index == bases.size()) {
      neighbourhoods.push_back(neighbourhoodOf(file));
      bases.emplace_back(folder, index ? "external" + std::to_string(index) : "");
    }
    bases[index].first = commonFolder(bases[index].first, folder);
  };
  for (const Path &file : order) {
    cover(file, file.parent_path());
    for (const Path &folder : includeFolders)
      if (isInside(file, folder))
        cover(file, folder);
  }
}

std::string ProjectFiles::nameOf(const Path &path) const {
  if (llvm::none_of(order, [&](const Path &file) { return isInside(file, path); }))
    return "";
  for (const auto &[base, name] : bases)
    if (isInside(path, base))
      return StringRef((name / path.lexically_relative(base)).lexically_normal().string())
          .rtrim('/')
          .str();
  return "";
}

Files ProjectFiles::files() const {
  std::map<Path, std::string> names;
  Files laidOut;
  for (const auto &[path, text] : texts)
    for (const auto &[base, name] : llvm::reverse(bases))
      if (isInside(path, base))
        names[path] = name / path.lexically_relative(base);
  for (const auto &[path, text] : texts)
    laidOut[names[path]] = text;
  for (const auto &[includer, written, file] : absoluteIncludes) {
    std::string relative =
        ("/" / Path(names[file])).lexically_relative(("/" / Path(names[includer])).parent_path());
    std::string &text = laidOut[names[includer]];
    for (const std::string &quoted : {"\"" + written + "\"", "<" + written + ">"})
      text = llvm::join(llvm::split(text, quoted), "\"" + relative + "\"");
  }
  return laidOut;
}

} // namespace gpurepro
