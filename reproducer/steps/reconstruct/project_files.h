// The project's files that a compile uses. Clang's lexer lists each file's `#include` lines in
// every branch of every `#if`, since another release or architecture may take the other branch. The
// compiler itself names what an `#include MACRO` expands to. Toolkit and system headers stay
// includes, so the case moves across machines and releases.
#pragma once

#include "backends/process/worker.h"
#include "backends/support/text.h"
#include "reproducer/steps/reconstruct/source_tree.h"

#include <set>

namespace gpurepro {

/// Whether the command's include folders are all known, or some must be found by searching.
enum class IncludePath { Whole, Partial };

class ProjectFiles {
public:
  ProjectFiles(Workers &workers, SourceTree &tree, std::vector<Path> includeFolders,
               IncludePath completeness)
      : workers(workers), tree(tree), includeFolders(std::move(includeFolders)),
        completeness(completeness) {}

  /// Adds an input, and what it includes.
  Error add(const Path &file);
  /// Adds the headers that the command's macros, or the files' own, may name in `#include MACRO`.
  Error addNamedInMacros(const std::string &defines);
  bool hasComputedIncludes() const { return !computedIn.empty(); }
  /// Adds the header that an `#include MACRO` expanded to. False when the tree has no new one.
  Expected<bool> addComputed(StringRef name);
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
  Path placeOf(const Path &path, const Path &base, const Path &name) const;

  Workers &workers;
  SourceTree &tree;
  std::vector<Path> includeFolders;
  IncludePath completeness;
  std::vector<Path> guessed;
  std::vector<Path> order; ///< The main input first.
  std::map<Path, std::string> texts;
  /// The folders of the files that have an `#include MACRO`.

  std::set<Path> computedIn;
  Strings namedInMacros;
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
