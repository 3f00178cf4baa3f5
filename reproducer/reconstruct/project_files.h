// The project's files that a compile uses. Every `#include` is followed, whatever `#if` it stands
// in: another release or architecture may take the other branch. Toolkit and system headers stay
// includes, so the case moves across machines and releases.
#pragma once

#include "backends/support/text.h"
#include "reproducer/reconstruct/source_tree.h"

namespace gpurepro {

/// Whether the command's include folders are all known, or some must be found by searching.
enum class IncludePath { Whole, Partial };

class ProjectFiles {
public:
  ProjectFiles(SourceTree &tree, std::vector<Path> includeFolders, IncludePath completeness)
      : tree(tree), includeFolders(std::move(includeFolders)), completeness(completeness) {}

  /// Adds an input, and what it includes.
  Error add(const Path &file);
  /// Adds the headers that a macro's text may name, for `#include MACRO`.
  Error addNamedIn(StringRef macros, const Path &beside);
  /// The header that `-include name` finds.
  std::optional<Path> resolve(StringRef name, const Path &beside);

  /// The include folders that searching added.
  const std::vector<Path> &guessedFolders() const { return guessed; }

  /// Fixes where each file goes in the case; no name tells where it was on this machine.
  void layOut();
  /// Empty for a folder that holds none of the files.
  std::string nameOf(const Path &path) const;
  Files files() const;

private:
  Error scan(const Path &file);

  SourceTree &tree;
  std::vector<Path> includeFolders;
  IncludePath completeness;
  std::vector<Path> guessed;
  std::vector<Path> order; ///< The main input first.
  std::map<Path, std::string> texts;
  size_t scanned = 0;
  size_t bytes = 0;
  /// An include by absolute path: the includer, the path as written, and the file.
  std::vector<std::tuple<Path, std::string, Path>> absoluteIncludes;
  /// A folder here, and its name in the case.
  std::vector<std::pair<Path, Path>> bases;
};

/// True for a file or folder of a CUDA, ROCm or LLVM installation, which the toolchain supplies.
bool belongsToToolchain(const Path &path);

} // namespace gpurepro
