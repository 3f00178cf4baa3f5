// Finds the files that a log names in the folders where the user says they are now. Nothing outside
// those folders and installed packages' include folders is ever found, whatever a path or a link
// says.
#pragma once

#include "backends/support/files.h"
#include "backends/support/text.h"

#include <set>

namespace gpurepro {

class SourceTree {
public:
  /// `loggedFolder` is where the log's command ran, if that is known.
  SourceTree(const std::vector<Path> &sourceFolders, const Path &buildFolder,
             StringRef loggedFolder);

  /// Goes on with a command that ran in another of the log's folders.
  void enter(StringRef ranIn);
  /// Where the log does not say, works out the folder in which `source` was compiled. Among files
  /// of that name, it takes the one whose relative include folders exist and that `output` quotes.
  void inferFolder(const Path &source, const Strings &includeFolders, StringRef output);
  /// Allows a folder if it is an installed package's include folder.
  void allowPackage(StringRef logged);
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
  std::set<Path> filesEndingIn(const Path &ending);

  std::vector<Path> roots; ///< The build folder is last.
  std::vector<Path> packages;
  Path loggedFolder;
  /// A folder in the log, and where it is now.
  std::vector<std::pair<Path, Path>> moves;
  std::optional<std::multimap<std::string, Path>> filesByName;
};

} // namespace gpurepro
