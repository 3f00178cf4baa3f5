// Finds the files that a log names in the folders where the user says they are now. Nothing outside
// those folders is ever found, whatever a path or a link says.
#pragma once

#include "backends/support/files.h"

namespace gpurepro {

class SourceTree {
public:
  /// `loggedFolder` is where the log's command ran, if that is known.
  SourceTree(const std::vector<Path> &sourceFolders, const Path &buildFolder,
             StringRef loggedFolder);

  bool allows(const Path &path) const;
  const std::vector<Path> &folders() const { return roots; }

  /// Finding a file by the end of its path also records where the log's folder is now.
  std::optional<Path> findFile(StringRef logged);
  std::optional<Path> findFolder(StringRef logged) const;
  /// The one file anywhere in the tree whose path ends so.
  std::optional<Path> search(const Path &ending);

private:
  std::vector<Path> translations(const Path &logged) const;
  Path asLogged(StringRef logged) const;

  std::vector<Path> roots; ///< The build folder is last.
  Path loggedFolder;
  /// A folder in the log, and where it is now.
  std::vector<std::pair<Path, Path>> moves;
  std::optional<std::multimap<std::string, Path>> filesByName;
};

} // namespace gpurepro
