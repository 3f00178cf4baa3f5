#include "reproducer/nightly/rows.h"

#include "backends/support/progress.h"
#include "backends/support/regex.h"
#include "reproducer/case/storage.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro::nightly {
namespace {

/// A folder that is not itself a case expands to the cases in it.
std::vector<Path> casesNamedBy(const Config &config, const std::string &entry) {
  std::vector<Path> cases;
  for (const Path &path : pathsNamedBy(config, entry))
    if (isCase(path))
      cases.push_back(path);
    else
      llvm::copy_if(listFolder(path), std::back_inserter(cases), isCase);
  for (Path &path : cases)
    if (!path.has_filename() || path.filename() == "case.json")
      path = path.parent_path();
  return cases;
}

Error addCase(Rows &rows, const std::string &name, const Path &path, Isolation isolation) {
  Case subject = TRY(loadCase(path, isolation));
  if (subject.job)
    rows.cases[name] = std::move(subject);
  else
    progress::note("the case " + name + " has no input to run: " + subject.missing);
  return Error::success();
}

} // namespace

std::vector<Path> pathsNamedBy(const Config &config, StringRef entry) {
  static const LazyRE2 special = {R"([*?[\]{}\\])"};
  if (Path path = config.locate(entry); isFile(path) || isFolder(path))
    return {path};
  // Escape the configuration's folder, so that only the entry is read as a glob.
  std::string folder = config.folder;
  RE2::GlobalReplace(&folder, *special, R"(\\\0)");
  return globPaths(Config{.folder = folder}.locate(entry));
}

bool isMissing(const Config &config, StringRef entry) {
  return entry.find_first_of("*?[{") == StringRef::npos && pathsNamedBy(config, entry).empty();
}

Expected<Rows> loadRows(const Config &config, Isolation isolation) {
  Rows rows = {TRY(kernels::selectKernels(config.kernels))};
  std::set<Path> paths;
  for (const std::string &entry : config.cases) {
    std::vector<Path> named = casesNamedBy(config, entry);
    if (isMissing(config, entry) || (named.empty() && isFile(config.locate(entry))))
      rows.missing.push_back({entry, "there is no case folder or bundle here"});
    else if (named.empty())
      progress::note("no saved case matches " + entry);
    paths.insert(named.begin(), named.end());
  }
  std::map<Path, unsigned> sameName;
  for (const Path &path : paths)
    ++sameName[path.filename()];
  for (const Path &path : paths) {
    std::string name =
        sameName[path.filename()] > 1 ? path.lexically_relative(config.folder) : path.filename();
    rows.casePaths.push_back(realPath(path));
    TRY(recordAsMissing(addCase(rows, name, path, isolation), name, rows.missing));
  }
  return rows;
}

} // namespace gpurepro::nightly
