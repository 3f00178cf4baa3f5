#include "reproducer/steps/reconstruct/project_files.h"

#include "backends/drivers/language.h"
#include "backends/drivers/sanitize.h"
#include "backends/support/regex.h"
#include "reproducer/steps/reduce/source/includes.h"
#include "reproducer/steps/reduce/source/syntax.h"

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

Expected<bool> ProjectFiles::addComputed(StringRef name) {
  size_t before = order.size();
  for (const Path &folder : std::set(computedIn))
    if (std::optional<Path> found = resolve(name, folder))
      TRY(add(*found));
  return order.size() > before;
}

Error ProjectFiles::addNamedInMacros(const std::string &defines) {
  if (!hasComputedIncludes())
    return Error::success();
  llvm::append_range(namedInMacros,
                     TRY(workers.call(reducer::clangWorker(), IncludesRequest{defines})).inMacros);
  // A macro's string may also name a file of data, which has no place in a case.
  // Each header that is added may lengthen the list.
  for (size_t next = 0; next < namedInMacros.size();)
    if (std::string name = namedInMacros[next++]; languageOfFile(name) == Language::Header)
      TRY(addComputed(name));
  return Error::success();
}

Error ProjectFiles::scan(const Path &file) {
  // An object file includes nothing.
  if (StringRef(texts[file]).contains('\0'))
    return Error::success();
  Includes includes = TRY(workers.call(reducer::clangWorker(), IncludesRequest{texts[file]}));
  if (includes.hasComputed)
    computedIn.insert(file.parent_path());
  llvm::append_range(namedInMacros, includes.inMacros);
  for (const auto &[name, quoted, isNext] : includes.written) {
    std::optional<Path> found = resolve(name, quoted ? file.parent_path() : Path());
    if (found && name.starts_with('/'))
      absoluteIncludes.emplace_back(file, name, *found);
    if (found)
      TRY(add(*found));
    if (isNext)
      for (const Path &folder : std::vector(includeFolders))
        if (std::optional<Path> next = resolve(name, folder))
          TRY(add(*next));
  }
  return Error::success();
}

// A folder that the command names must get past nvcc's shell, so odd characters in it are replaced.
Path ProjectFiles::placeOf(const Path &path, const Path &base, const Path &name) const {
  Path place = name, real = base;
  for (const Path &part : path.lexically_relative(base)) {
    real /= part;
    std::string plain = part;
    auto isBelow = [&](const Path &named) { return isInside(named, real); };
    if (!isHarmlessPath(plain) &&
        (llvm::any_of(includeFolders, isBelow) || isBelow(order[0].parent_path()))) {
      std::ranges::replace_if(plain, std::not_fn(llvm::isAlnum), '_');
      plain += "_" + digest(part.string()).substr(0, 4);
    }
    place /= plain;
  }
  return place.lexically_normal();
}

void ProjectFiles::layOut() {
  bases.clear();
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
      return StringRef(placeOf(path, base, name).string()).rtrim('/').str();
  return "";
}

Files ProjectFiles::files() const {
  std::map<Path, std::string> names;
  Files laidOut;
  for (const auto &[path, text] : texts)
    for (const auto &[base, name] : llvm::reverse(bases))
      if (isInside(path, base))
        names[path] = placeOf(path, base, name);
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
