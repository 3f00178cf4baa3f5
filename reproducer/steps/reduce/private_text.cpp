#include "reproducer/steps/reduce/private_text.h"

#include "backends/drivers/language.h"
#include "backends/drivers/options.h"
#include "backends/support/regex.h"
#include "reproducer/steps/reduce/search.h"
#include "reproducer/steps/reduce/text/patch.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace gpurepro {
namespace {

using namespace reducer;
using reducer::Candidate;
using Renames = std::map<std::string, std::string>;

const LazyRE2 word = {R"((\w+))", RE2::Latin1};

bool namesPath(const Option &option) {
  return llvm::is_contained({FlagKind::Input, FlagKind::IncludeFolder, FlagKind::IncludeFile},
                            option.kind);
}

/// `job` with each option of each command passed through `change`, which may return none.
Job withOptions(Job job, llvm::function_ref<std::optional<Option>(const Option &)> change) {
  for (Command &command : job.commands) {
    std::vector<Option> kept;
    for (const Option &option : parseOptions(command))
      if (std::optional<Option> changed = change(option))
        kept.push_back(*changed);
    command = makeCommand(command.role, kept);
  }
  return job;
}

/// `job` with its file names, and the paths in its commands, passed through `change`.
Job withPaths(const Job &job, llvm::function_ref<std::string(StringRef)> change) {
  Job result = withOptions(job, [&](const Option &option) {
    return namesPath(option) ? withValue(option, change(option.value)) : option;
  });
  result.source = change(job.source);
  result.files.clear();
  for (const auto &[name, text] : job.files)
    result.files[change(name)] = text;
  return result;
}

/// Removes each comment, and empties each string.
Expected<EditSet> commentsAndStrings(const Job &job) {
  // Includes, characters and MLIR's operation names are matched only to be passed over.
  static const LazyRE2 inSource = {
      R"re((#[ \t]*include\w*[ \t]*"[^"\n]*"|'(?:[^'\\\n]|\\.)'|"\w+\.[\w.]+"\(|)re"
      R"re(R"\w*\((?s:.*?)\)\w*"|"(?:[^"\\\n]|\\.|\\\n)*"|//(?:\\\n|.)*|/\*(?s:.*?)\*/))re",
      RE2::Latin1};
  static const LazyRE2 inLlvmIr = {R"re(("[^"\n]*"|;.*))re", RE2::Latin1};
  std::vector<std::pair<std::string, Patch>> patches;
  for (const auto &[name, text] : job.files)
    forEachGroup(text, languageOfFile(name) == Language::LlvmIr ? *inLlvmIr : *inSource,
                 [&](StringRef found) {
                   size_t begin = found.data() - text.data();
                   const char *plain = found.starts_with("R\"") ? "R\"()\""
                                       : found.starts_with("\"") && found.ends_with("\"") ? "\"\""
                                       : found.starts_with("/*")                          ? " "
                                       : found.starts_with("//") || found.starts_with(";")
                                           ? ""
                                           : nullptr;
                   if (plain && found != plain)
                     patches.push_back({name, {begin, begin + found.size(), plain}});
                 });
  return EditSet{patches.size(), [=](const Choice &choice) -> Candidate {
                   std::map<std::string, Edit> edits;
                   for (size_t index : choice)
                     edits[patches[index].first].push_back(patches[index].second);
                   Job result = job;
                   for (const auto &[name, edit] : edits)
                     result.files[name] = patched(job.files.at(name), edit);
                   return result;
                 }};
}

/// A pass that offers `change` for each option that `applies` to.
Pass optionPass(bool (*applies)(const Option &), std::optional<Option> (*change)(const Option &)) {
  return {Order::Chunks, [=](const Job &job) -> Expected<EditSet> {
            size_t count = 0;
            for (const Command &command : job.commands)
              count += llvm::count_if(parseOptions(command), applies);
            return EditSet{count, [=](const Choice &choice) -> Candidate {
                             size_t index = 0;
                             return withOptions(job, [&](const Option &option) {
                               return applies(option) && llvm::is_contained(choice, index++)
                                          ? change(option)
                                          : option;
                             });
                           }};
          }};
}

/// Drops the flags whose spelling is the user's own.
Pass ownFlags() {
  using enum FlagKind;
  return optionPass(
      [](const Option &option) {
        return llvm::is_contained({Define, IncludeFolder, IncludeFile, Forward, Unknown},
                                  option.kind) ||
               (option.kind == Plain && !option.value.empty() && !option.name.starts_with("--"));
      },
      [](const Option &) -> std::optional<Option> { return std::nullopt; });
}

Pass defineValues() {
  return optionPass(
      [](const Option &option) {
        return option.kind == FlagKind::Define && StringRef(option.value).contains('=');
      },
      [](const Option &option) -> std::optional<Option> {
        return withValue(option, StringRef(option.value).split('=').first.str());
      });
}

/// Drops the files that nothing reads, which the flags that were just dropped may have named.
Expected<EditSet> otherFiles(const Job &job) {
  Strings names;
  for (const auto &[name, text] : job.files)
    if (name != job.source)
      names.push_back(name);
  return EditSet{names.size(), [=](const Choice &choice) -> Candidate {
                   Job result = job;
                   for (size_t index : choice)
                     result.files.erase(names[index]);
                   return result;
                 }};
}

/// Moves the only file to the top, or else renames every folder, also where an include spells it.
Expected<EditSet> plainFolders(const Job &job) {
  static const LazyRE2 folder = {R"(([^/"<]+)/)"};
  static const LazyRE2 include = {R"((?m)^[ \t]*#[ \t]*include\w*[ \t]*(["<].*))", RE2::Latin1};
  Renames renames;
  for (const auto &[name, text] : job.files)
    for (const Path &part : Path(name).parent_path())
      renames.try_emplace(part, "dir" + std::to_string(renames.size() + 1));
  auto renamed = [&](StringRef path) {
    return rewriteGroups(path, *folder, [&](StringRef part) {
      return renames.contains(part.str()) ? renames[part.str()] : part.str();
    });
  };
  std::vector<Job> forms;
  if (job.files.size() == 1 && !renames.empty())
    forms.push_back(withPaths(job, [&](StringRef path) {
      return path == job.source ? Path(job.source).filename().string() : path.str();
    }));
  if (!renames.empty()) {
    Job &other = forms.emplace_back(withPaths(job, [&](StringRef path) {
      return job.files.contains(path.str())
                 ? renamed(path)
                 : StringRef(renamed(path.str() + "/")).drop_back().str();
    }));
    for (auto &[name, text] : other.files)
      text = rewriteGroups(text, *include, renamed);
  }
  return alternatives(forms.size(), [forms](size_t index) -> Candidate { return forms[index]; });
}

/// A new name for each word that may be the user's. The experiments refuse those that are not.
Renames anonymousNames(const Job &job) {
  static const LazyRE2 everyones = {
      R"(\d\w*|\w\w?|cuh|hip|hpp|cpp|ptx|mlir|output|dir\d+|id\d{3}|__(?:global|device|host|shared)__|)"
      "auto|bool|break|case|char|class|const|constexpr|decltype|default|define|double|else|enum|"
      "extern|false|float|for|include|inline|int|long|namespace|operator|private|public|return|"
      "short|signed|sizeof|static|struct|switch|template|this|true|typedef|typename|union|unsigned|"
      "using|virtual|void|volatile|while"};
  constexpr size_t mostNames = 999;
  std::string all;
  for (const auto &[name, text] : job.files)
    all += name + "\n" + text + "\n";
  for (const Command &command : job.commands)
    for (const Option &option : parseOptions(command))
      if (option.kind == FlagKind::Define)
        all += option.value + "\n";
  Renames renames;
  size_t number = 0;
  for (const std::string &name : allGroups(all, *word)) {
    if (matches(name, *everyones) || renames.contains(name))
      continue;
    std::string fresh;
    do
      fresh = llvm::formatv("id{0,0+3}", ++number);
    while (StringRef(all).contains(fresh));
    if (number <= mostNames)
      renames[name] = fresh;
  }
  return renames;
}

Job renamedWords(const Job &job, const Renames &renames) {
  auto renamed = [&](StringRef text) {
    return rewriteGroups(text, *word, [&](StringRef name) {
      auto found = renames.find(name.str());
      return found == renames.end() ? name.str() : found->second;
    });
  };
  Job result = withOptions(withPaths(job, renamed), [&](const Option &option) {
    return option.kind == FlagKind::Define || option.name == "--input"
               ? withValue(option, renamed(option.value))
               : option;
  });
  for (auto &[name, text] : result.files)
    text = renamed(text);
  return result;
}

/// Undoes `renames` in a compiler's output, also inside mangled names, where `5id001` has a length.
std::string withOldNames(StringRef output, const Renames &renames) {
  static const LazyRE2 fresh = {R"((5?id\d{3}))", RE2::Latin1};
  Renames old;
  for (const auto &[from, to] : renames) {
    old[to] = from;
    old["5" + to] = std::to_string(from.size()) + from;
  }
  return rewriteGroups(output, *fresh, [&](StringRef name) {
    return old.contains(name.str()) ? old[name.str()] : name.str();
  });
}

} // namespace

Expected<PublicJob> dropPrivateText(Session &session, ReduceRequest request, Naming naming) {
  Renames renames;
  request.freshness = Freshness::Cached;
  // A pass that was cut short would leave private text behind.
  request.seconds = std::numeric_limits<double>::infinity();
  request.restoreNames = [&](StringRef output) { return withOldNames(output, renames); };
  reducer::Reduction reduction = {session, request};
  Oracle oracle(reduction);
  Search search(reduction, oracle, request.job, [](const Job &) { return true; });
  TRY(search.runOnce({ownFlags(),
                      defineValues(),
                      {Order::Chunks, commentsAndStrings},
                      {Order::Chunks, otherFiles}}));
  TRY(search.pick(TRY(plainFolders(search.best()))));
  if (naming == Naming::Keep)
    return PublicJob{search.best(), request.signature};

  const Job named = search.best();
  renames = anonymousNames(named);
  EditSet editSet = {renames.size(), [&](const Choice &choice) -> reducer::Candidate {
                       Renames chosen;
                       for (size_t index : choice)
                         chosen.insert(*std::next(renames.begin(), index));
                       return renamedWords(named, chosen);
                     }};
  TRY(search.run({Order::Chunks, [&](const Job &) { return editSet; }}));
  PublicJob result = {search.best(), request.signature};
  if (!request.signature.bare)
    if (Outcome outcome = TRY(replay(session, result.job, request.bad, {.limits = request.limits}));
        !outcome.passed())
      result.signature = diagnose(outcome).root;
  return result;
}

} // namespace gpurepro
