#include "reproducer/case/storage.h"

#include "backends/drivers/driver.h"
#include "backends/drivers/sanitize.h"
#include "backends/support/json.h"
#include "reproducer/case/zip.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

constexpr const char *manifest = "case.json";
constexpr std::array jobFolders = {inputFolder, reducedFolder, draftFolder, stageFolder};

// A save first writes each changed folder beside the old one, and then writes the new manifest.
// Once that manifest exists, loading uses the new folders, even before they are moved into place.
Path successorOf(const Path &path) { return path.string() + ".next"; }

Path currentOf(const Path &folder, const char *name) {
  Path next = successorOf(folder / name);
  return isFile(successorOf(folder / manifest)) && (isFolder(next) || isFile(next)) ? next
                                                                                    : folder / name;
}

Error moveInto(const Path &path) {
  std::error_code why;
  std::filesystem::rename(successorOf(path), path, why);
  return why ? failed("cannot write " + path.string() + ": " + why.message()) : Error::success();
}

/// Completes the last save, or else clears away what it left.
Error finishLastSave(const Path &folder) {
  bool committed = isFile(successorOf(folder / manifest));
  for (const char *name : jobFolders) {
    if (committed && isFolder(successorOf(folder / name))) {
      removeTree(folder / name);
      TRY(moveInto(folder / name));
    }
    removeTree(successorOf(folder / name));
  }
  for (const Path &path : listFolder(folder))
    if (path.extension() == ".partial")
      removeTree(path);
  return committed ? moveInto(folder / manifest) : Error::success();
}

/// Calls `visit(folder, job)` for each job that the case has.
void forEachJob(auto &subject, auto visit) {
  if (subject.job)
    visit(inputFolder, *subject.job);
  if (subject.reduction)
    visit(reducedFolder, subject.reduction->job);
  if (subject.draft)
    visit(draftFolder, *subject.draft);
  if (subject.isolated)
    visit(stageFolder, subject.isolated->job);
}

Expected<Files> readCaseFolder(const Path &folder) {
  Files files = {{manifest, TRY(readFile(currentOf(folder, manifest)))}};
  for (const char *name : jobFolders)
    for (auto &[path, contents] : TRY(readFiles(currentOf(folder, name))))
      files[Path(name) / path] = std::move(contents);
  return files;
}

Expected<Case> parseManifest(const Path &path, StringRef text) {
  auto damaged = [&](Error why) {
    return badInput(path.string() + " is damaged: " + toProblem(std::move(why)).cause,
                    "make the case again from its log");
  };
  text.consume_front("\xef\xbb\xbf");
  Expected<json::Value> value = parseJsonValue(text);
  if (!value)
    return damaged(value.takeError());
  const json::Object *object = value->getAsObject();
  std::optional<int64_t> version = object ? object->getInteger("format") : std::nullopt;
  if (!version)
    return badInput(path.string() + " is not a gpurepro case: it has no format version");
  if (*version > caseFormatVersion)
    return badInput(path.string() + " has case format " + std::to_string(*version) +
                        ", and this gpurepro reads up to " + std::to_string(caseFormatVersion),
                    "upgrade gpurepro");
  Expected<Case> subject = fromJson<Case>(*value);
  if (!subject)
    return damaged(subject.takeError());
  return subject;
}

std::string manifestOf(const Case &subject) {
  json::Value value = toJson(subject);
  (*value.getAsObject())["format"] = caseFormatVersion;
  return printJson(value, 2) + "\n";
}

} // namespace

bool isCase(const Path &path) {
  return isFile(path / manifest) || (path.filename() == manifest && isFile(path)) ||
         zipHolds(path, manifest);
}

void sanitizeJob(Job &job, Isolation isolation, Assumptions &assumptions) {
  for (Command &command : job.commands) {
    if (driverOf(command.role).isBuiltIn())
      continue;
    Sanitized safe = sanitize(command, isolation);
    command = safe.command;
    if (!safe.defines.empty())
      job.files[definesHeader] += safe.defines;
    if (!safe.dropped.empty())
      addOnce(assumptions,
              {Assumption::Kind::DroppedFlags, abbreviate(llvm::join(safe.dropped, " "), 1000)});
    if (!safe.replacedHostCompiler.empty())
      addOnce(assumptions,
              {Assumption::Kind::OtherHostCompiler, abbreviate(safe.replacedHostCompiler, 200)});
  }
}

Expected<Case> loadCase(const Path &path, Isolation isolation) {
  if (!isCase(path))
    return badInput(path.string() + " is not a case folder or a bundle",
                    "`gpurepro reconstruct LOG` makes cases from a log");
  Path folder = path.filename() == manifest ? realPath(path).parent_path()
                : isFolder(path)            ? realPath(path)
                                            : Path();
  Files files = TRY(folder.empty() ? readZip(path) : readCaseFolder(folder));
  Case subject = TRY(parseManifest(path, files[manifest]));
  subject.folder = folder;
  std::string lost;
  forEachJob(subject, [&](const std::string &prefix, Job &job) {
    for (const auto &[name, contents] : files)
      if (StringRef inside = name; inside.consume_front(prefix + "/") && staysInside(inside))
        job.files[inside.str()] = contents;
    if (!job.source.empty() && !job.files.contains(job.source))
      lost = prefix + "/" + job.source;
    sanitizeJob(job, isolation, subject.assumptions);
  });
  if (!lost.empty())
    return badInput(path.string() + " lacks " + lost, "make the case again from its log");
  if (!subject.job || subject.job->commands.empty() || !subject.origin)
    return Case{.folder = folder,
                .failure = subject.failure,
                .signature = subject.signature,
                .missing = subject.missing,
                .explanation = subject.explanation};
  return subject;
}

Files caseFiles(const Case &subject) {
  Files files = {{manifest, manifestOf(subject)}};
  forEachJob(subject, [&](const std::string &prefix, const Job &job) {
    for (const auto &[name, contents] : job.files)
      files[prefix + "/" + name] = contents;
  });
  return files;
}

Error saveCase(const Case &subject) {
  // A new folder first gets a manifest with no job in it. That marks the folder as a case, and
  // refers to no file that is still to be written.
  if (!isFile(subject.folder / manifest))
    TRY(writeFile(subject.folder / manifest,
                  manifestOf({.failure = subject.failure,
                              .signature = subject.signature,
                              .missing = "it was interrupted; run the same command again"})));
  TRY(finishLastSave(subject.folder));
  std::map<std::string, const Job *> jobs;
  forEachJob(subject, [&](const char *name, const Job &job) { jobs[name] = &job; });
  for (const auto &[name, job] : jobs) {
    if (TRY(readFiles(subject.folder / name)) == job->files)
      continue;
    TRY(makeFolder(successorOf(subject.folder / name)));
    TRY(writeFiles(successorOf(subject.folder / name), job->files));
  }
  TRY(writeFile(successorOf(subject.folder / manifest), manifestOf(subject)));
  TRY(finishLastSave(subject.folder));
  for (const char *name : jobFolders)
    if (!jobs.contains(name))
      removeTree(subject.folder / name);
  return Error::success();
}

Error keepEarlierVersion(const Path &folder) {
  Files files = TRY(readCaseFolder(folder));
  files.merge(TRY(readFiles(folder, "{issue*.md,repro.zip}")));
  // Each earlier version is a whole case, so every command can open it.
  for (unsigned number = 1;; ++number) {
    Path copy = folder / earlierFolder / std::to_string(number);
    if (std::filesystem::is_symlink(copy.parent_path()))
      return badInput(copy.parent_path().string() + " is a link", "remove it");
    if (!std::filesystem::exists(std::filesystem::symlink_status(copy)))
      return writeFiles(copy, files);
    if (TRY(readFiles(copy)) == files)
      return Error::success();
  }
}

std::vector<Path> foldersFor(const Failure &failure, const Path &output) {
  std::string label = failure.kernel.empty() || !failure.source.empty()
                          ? StringRef(failure.source).rsplit('\\').second.str()
                          : failure.kernel;
  label = Path(label.empty() ? failure.source : label).stem().string().substr(0, 40);
  std::ranges::replace_if(label, [](char letter) { return !llvm::isAlnum(letter); }, '_');
  std::string identity = failure.signature.message + failure.source + failure.target +
                         failure.kernel + shellJoin(failure.command.value_or(Strings()));
  std::string name = spell(failure.tool) + "-" + (label.empty() ? "" : label + "-") +
                     digest(identity).substr(0, 6);
  std::vector<Path> folders;
  for (unsigned attempt = 1;; ++attempt) {
    Path folder = realPath(output) / (attempt == 1 ? name : name + "-" + std::to_string(attempt));
    if (isFile(folder) || std::filesystem::is_symlink(folder))
      continue;
    bool isFree = llvm::all_of(listFolder(folder), [](const Path &path) {
      return path.filename() == ".lock" || path.extension() == ".partial";
    });
    if (isFree || StringRef(readFileIfAny(folder / manifest).value_or("")).contains("\"format\""))
      folders.push_back(folder);
    if (isFree)
      return folders;
  }
}

} // namespace gpurepro
