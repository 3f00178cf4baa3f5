#include "reproducer/steps/report/issue.h"

#include "backends/drivers/language.h"
#include "backends/support/regex.h"
#include "backends/toolchain/libraries.h"
#include "reproducer/case/storage.h"
#include "reproducer/steps/report/findings.h"
#include "reproducer/steps/report/markdown.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <sys/utsname.h>

namespace gpurepro {
namespace {

// GitHub takes 65,536 characters; the parts that can grow share them.
constexpr size_t maxJobBytes = 16000, maxOutputBytes = 6000, maxSectionBytes = 4000;

constexpr const char *notReached = "_Not known: the run was stopped before this step._\n";

std::string bullets(const Strings &sentences) {
  std::string list;
  for (const std::string &sentence : sentences)
    if (list.size() < maxSectionBytes)
      list += "- " + plain(abbreviate(sentence, 500)) + "\n";
  return list;
}

/// The name under which Markdown highlights the file.
StringRef highlightOf(StringRef name) {
  Language language = languageOfFile(name).value_or(Language::Cxx);
  return isSource(language)             ? "cpp"
         : language == Language::LlvmIr ? "llvm"
         : language == Language::Mlir   ? "mlir"
                                        : "";
}

std::string showJob(const Job &job) {
  std::string text;
  for (const auto &[name, contents] : job.files) {
    if (text.size() > maxJobBytes)
      return text + "More files are in the bundle.\n\n";
    text += plain(name) +
            (text.size() + 2 * contents.size() > maxJobBytes || StringRef(contents).contains('\0')
                 ? " is in the bundle.\n\n"
                 : ":\n" + fenced(contents, highlightOf(name)) + "\n");
  }
  return text + fenced(abbreviate(llvm::join(llvm::map_range(job.commands, typed), "\n"),
                                  maxSectionBytes / 2),
                       "sh");
}

std::string showLibraries(const std::string &input,
                          const std::vector<const ToolkitLibrary *> &libraries) {
  Strings names;
  for (const ToolkitLibrary *library : libraries)
    names.push_back(std::string(library->name) + " (`" + library->package + "`)");
  return names.empty()
             ? ""
             : "\n" + input + " needs the headers of " + llvm::join(names, ", ") +
                   ". A full toolkit has them; conda-forge has them in the packages named.\n";
}

std::string showRepro(const Shown &shown, Tracker tracker) {
  if (!shown.job)
    return plain(shown.whyNoInput) + "\n";
  std::string text = showJob(*shown.job);
  if (shown.stageJob) {
    std::string stage = showJob(*shown.stageJob);
    text = tracker == Tracker::Llvm
               ? stage + "\nThat needs neither ROCm nor CUDA. It came from:\n\n" + text
               : text + "\nThe failing stage alone:\n\n" + stage;
  }
  return text + showLibraries("This repro", librariesIncludedBy(shown.job->files)) +
         showLibraries("The original input", shown.originalLibraries) + "\nThe attached `" +
         bundleFile +
         "` has this. `sh repro.sh ROOT` runs it on the toolchain in "
         "ROOT, and `sh check.sh ROOT` is for `git bisect run`.\n";
}

std::string showTimeline(const Case &subject, const Bisection &axis) {
  std::string table = "| toolchain | result |\n|---|---|\n";
  for (const Sample &entry : axis.timeline)
    if (table.size() < maxSectionBytes)
      table += "| " + plain(entry.toolchain) + " | " + plain(describe(entry, subject.signature)) +
               " |\n";
  return table + "\n" + bullets(historySentences(axis));
}

std::string showWorkarounds(const Case &subject) {
  Strings sentences;
  for (const Workaround &workaround : subject.explanation->workarounds)
    sentences.push_back(workaround.change + ". Ran on " + workaround.verifiedOn +
                        (workaround.caveat.empty() ? "." : "; " + workaround.caveat + "."));
  return sentences.empty() ? "None that was tried works.\n" : bullets(sentences);
}

std::string showSystem() {
  static const LazyRE2 prettyName = {R"re(PRETTY_NAME="([^"]*))re"};
  utsname system = {};
  ::uname(&system);
  return "Reproduced on " +
         plain(firstGroup(readFileIfAny("/etc/os-release").value_or(""), *prettyName) + ", " +
               system.machine) +
         ".\n";
}

std::string showTopic(const Case &subject, Tracker tracker, const Shown &shown, Topic topic) {
  const Failure &failure = subject.failure;
  switch (topic) {
  case Topic::Summary:
    return plain(headline(subject)) + "\n\nReproduced on " +
           plain(subject.reproduction->toolchain) + " from the " + spell(*subject.origin) +
           " input" +
           (failure.kernel.empty() ? ""
                                   : ", for the kernel " + plain(abbreviate(failure.kernel, 200))) +
           (failure.driver ? ", under " + plain(spell(*failure.driver)) : "") + ".\n";
  case Topic::Repro:
    return showRepro(shown, tracker);
  case Topic::Output:
    return fenced(shown.output.empty() ? subject.reproduction->status.text()
                                       : abbreviate(shown.output, maxOutputBytes / 2));
  case Topic::Timeline:
    return llvm::join(llvm::map_range(subject.bisection->axes(),
                                      [&](auto *axis) { return showTimeline(subject, *axis); }),
                      "\n");
  case Topic::Cause:
    return subject.explanation ? bullets(causeSentences(subject)) : notReached;
  case Topic::Workarounds:
    return subject.explanation ? showWorkarounds(subject) : notReached;
  case Topic::Assumptions:
    return subject.assumptions.empty() ? "None.\n" : bullets(textsOf(subject.assumptions));
  case Topic::IssueType:
    return "Build/Install\n";
  case Topic::Release:
    return plain(subject.reproduction->toolchain) +
           (failure.toolchains.empty() ? " (inferred: the log names no version)\n" : "\n");
  case Topic::Origin:
    return tracker == Tracker::TensorFlow ? "source\n" : shown.source + "\n";
  case Topic::System:
    return showSystem();
  case Topic::Gpu:
    return subject.signature.kind == FailureKind::Runtime
               ? "_To be filled in._\n"
               : "None is needed: the failure is at compile time.\n";
  case Topic::HostCompiler:
    return shown.hostCompiler.empty() ? "None takes part.\n" : plain(shown.hostCompiler) + "\n";
  case Topic::Component:
    return "llvm-project (the compiler)\n";
  case Topic::Unknown:
    break;
  }
  return "_To be filled in: the log does not say._\n";
}

} // namespace

std::string issueTitle(const Case &subject, Tracker tracker) {
  std::string title = abbreviate(printable(headline(subject)), 150);
  return formOf(tracker).titlePrefix + title + " (" +
         abbreviate(subject.reproduction->toolchain, 60) + ")";
}

std::string issueText(const Case &subject, Tracker tracker, const Shown &shown) {
  std::string text = "# " + plain(issueTitle(subject, tracker)) + "\n";
  for (const auto &[heading, topic] : formOf(tracker).fields)
    text += std::string("\n### ") + heading + "\n\n" + showTopic(subject, tracker, shown, topic);
  return text;
}

} // namespace gpurepro
