#include "reproducer/steps/reconstruct/source_tree.h"

#include "backends/support/regex.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {
namespace fs = std::filesystem;

/// A search of a home folder must not take minutes.
constexpr size_t maxSearchedEntries = 200000;

/// Each way to cut a path into a folder and a rest, the longest rest first.
std::vector<std::pair<Path, Path>> cuts(const Path &path) {
  std::vector<std::pair<Path, Path>> all;
  Path rest;
  for (Path folder = path; folder.has_filename() && folder.filename() != "..";) {
    rest = rest.empty() ? folder.filename() : folder.filename() / rest;
    folder = folder.parent_path();
    all.emplace(all.begin(), folder, rest);
  }
  return all;
}

/// Such a folder holds published headers, so a stranger's log may name it.
bool isPackageInclude(const Path &folder) {
  static const LazyRE2 managed = {
      R"((?:/(?:site|dist)-packages/.*|^/nix/store/[^/]+|/\.conan2?/.*|/(?:vcpkg_)?installed/[\w-]+|^/opt/.*)/include(?:/|$))"};
  if (occurs(folder.string(), *managed) ||
      (isFile(folder / "Python.h") && isFile(folder / "patchlevel.h")))
    return true;
  return llvm::any_of(cuts(folder), [](const auto &cut) {
    return *cut.second.begin() == "include" &&
           (isFolder(cut.first / "conda-meta") || isFolder(cut.first / ".spack"));
  });
}

size_t linesQuoted(const Path &file, StringRef output) {
  constexpr size_t shortest = 12;
  std::string text = readFileIfAny(file).value_or("");
  return llvm::count_if(splitLines(text), [&](StringRef line) {
    return line.trim().size() >= shortest && output.contains(line.trim());
  });
}

} // namespace

SourceTree::SourceTree(const std::vector<Path> &sourceFolders, const Path &buildFolder,
                       StringRef ranIn) {
  for (const Path &folder : sourceFolders)
    roots.push_back(realPath(folder));
  roots.push_back(realPath(buildFolder));
  enter(ranIn);
}

void SourceTree::enter(StringRef ranIn) {
  loggedFolder.clear();
  if (ranIn.empty())
    return;
  loggedFolder = asLogged(ranIn);
  // Make runs a command in a folder of the build tree; Ninja runs all at its top.
  for (const auto &[folder, rest] : cuts(loggedFolder))
    if (isFolder(roots.back() / rest / "CMakeFiles"))
      moves.emplace_back(folder, roots.back());
  moves.emplace_back(loggedFolder, roots.back());
  // A build without CMake runs in a folder of the source tree. The last move is tried first.
  std::vector<std::pair<Path, Path>> endings = cuts(loggedFolder);
  for (const auto &[folder, rest] : llvm::reverse(endings))
    if (isFolder(roots.front() / rest) && !isFolder(roots.back() / "CMakeFiles"))
      moves.emplace_back(folder, roots.front());
}

void SourceTree::inferFolder(const Path &source, const Strings &includeFolders, StringRef output) {
  if (!loggedFolder.empty() || source.is_absolute())
    return;
  Path ending, depth;
  for (const Path &part : source.lexically_normal())
    part == ".." ? depth /= "_" : ending /= part;
  auto foundFrom = [&](const Path &folder) {
    return llvm::count_if(includeFolders, [&](const std::string &one) {
      return isFolder((folder / one).lexically_normal());
    });
  };
  std::vector<Path> folders;
  for (const Path &root : llvm::reverse(roots))
    if (Path file = (root / source).lexically_normal(); isFile(file) && allows(file))
      folders.push_back(root);
  // Searching the tree is slow, so a root that the log bears out is taken at once.
  if (!folders.empty() && linesQuoted(folders[0] / source, output) > 0)
    return;
  size_t amongRoots = folders.size();
  for (const Path &file : filesEndingIn(ending))
    folders.push_back(Path(file.string().substr(0, file.string().size() - ending.string().size())) /
                      depth);
  auto best = std::ranges::max_element(folders, {}, [&](const Path &folder) {
    return std::pair(linesQuoted((folder / source).lexically_normal(), output), foundFrom(folder));
  });
  if (best != folders.end() && static_cast<size_t>(best - folders.begin()) >= amongRoots)
    loggedFolder = *best;
}

void SourceTree::allowPackage(StringRef logged) {
  if (Path folder = realPath(asLogged(logged)); isFolder(folder) && isPackageInclude(folder))
    packages.push_back(folder);
}

bool SourceTree::allows(const Path &path) const {
  Path real = realPath(path);
  return llvm::any_of(llvm::concat<const Path>(roots, packages),
                      [&](const Path &root) { return isInside(real, root); });
}

Path SourceTree::asLogged(StringRef logged) const {
  std::string text = logged.str();
  std::ranges::replace(text, '\\', '/');
  // Make prints a command before the shell expands it.
  if (text.starts_with("~/"))
    text.replace(0, 1, environmentValue("HOME"));
  if (text.size() > 2 && text[1] == ':')
    text.erase(0, 2);
  Path path = (loggedFolder / text).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

std::vector<Path> SourceTree::translations(const Path &logged) const {
  std::vector<Path> paths;
  if (logged.is_absolute())
    paths.push_back(logged);
  else
    for (const Path &root : llvm::reverse(roots))
      paths.push_back((root / logged).lexically_normal());
  for (const auto &[from, to] : llvm::reverse(moves))
    if (isInside(logged, from))
      paths.push_back((to / logged.lexically_relative(from)).lexically_normal());
  std::erase_if(paths, [&](const Path &path) { return !allows(path); });
  return paths;
}

std::optional<Path> SourceTree::findFile(StringRef text) {
  Path logged = asLogged(text);
  for (const Path &path : translations(logged))
    if (isFile(path))
      return path;
  for (const auto &[folder, rest] : cuts(logged)) {
    for (const Path &root : roots) {
      if (isFile(root / rest) && allows(root / rest)) {
        moves.emplace_back(folder, root);
        return root / rest;
      }
    }
  }
  return std::nullopt;
}

std::optional<Path> SourceTree::findFolder(StringRef text) const {
  for (const Path &path : translations(asLogged(text)))
    if (isFolder(path))
      return path.has_filename() ? path : path.parent_path();
  return std::nullopt;
}

std::set<Path> SourceTree::filesEndingIn(const Path &ending) {
  if (!filesByName) {
    filesByName.emplace();
    size_t seen = 0;
    for (const Path &root : roots) {
      std::error_code why;
      for (fs::recursive_directory_iterator
               entry(root, fs::directory_options::skip_permission_denied, why),
           end;
           !why && entry != end && ++seen < maxSearchedEntries; entry.increment(why)) {
        std::string name = entry->path().filename();
        if (name.starts_with('.'))
          entry.disable_recursion_pending();
        filesByName->emplace(name, entry->path());
      }
    }
  }
  std::set<Path> found;
  for (const auto &[name, path] : llvm::make_range(filesByName->equal_range(ending.filename())))
    if (path.string().ends_with("/" + ending.string()) && isFile(path) && allows(path))
      found.insert(path);
  return found;
}

std::optional<Path> SourceTree::search(const Path &ending) {
  std::set<Path> found = filesEndingIn(ending);
  return found.size() == 1 ? std::optional(*found.begin()) : std::nullopt;
}

} // namespace gpurepro
