#include "reproducer/steps/reconstruct/source_tree.h"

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

} // namespace

SourceTree::SourceTree(const std::vector<Path> &sourceFolders, const Path &buildFolder,
                       StringRef ranIn) {
  for (const Path &folder : sourceFolders)
    roots.push_back(realPath(folder));
  roots.push_back(realPath(buildFolder));
  if (ranIn.empty())
    return;
  loggedFolder = asLogged(ranIn);
  // Make runs a command in a folder of the build tree; Ninja runs all at its top.
  for (const auto &[folder, rest] : cuts(loggedFolder))
    if (isFolder(roots.back() / rest / "CMakeFiles"))
      moves.emplace_back(folder, roots.back());
  moves.emplace_back(loggedFolder, roots.back());
}

bool SourceTree::allows(const Path &path) const {
  Path real = realPath(path);
  return llvm::any_of(roots, [&](const Path &root) { return isInside(real, root); });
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

std::optional<Path> SourceTree::search(const Path &ending) {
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
  std::optional<Path> found;
  for (const auto &[name, path] : llvm::make_range(filesByName->equal_range(ending.filename()))) {
    if (!path.string().ends_with("/" + ending.string()) || !isFile(path) || !allows(path))
      continue;
    if (found && found != path)
      return std::nullopt;
    found = path;
  }
  return found;
}

} // namespace gpurepro
