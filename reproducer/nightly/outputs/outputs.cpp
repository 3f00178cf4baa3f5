#include "backends/support/regex.h"
#include "reproducer/nightly/outputs/view.h"
#include "reproducer/steps/report/markdown.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Mustache.h"

namespace gpurepro::nightly {
namespace {

/// Each report starts with this, so that a later run knows that it may replace the file.
constexpr const char *reportMark = "<!-- Written by gpurepro nightly, which replaces it. -->";

/// This folder's .mustache files, by name. CMake generates the list.
const std::map<std::string, const char *> templates = {
#include "nightly_templates.inc"
};

/// Mustache can only escape single characters, which is not enough for Markdown.
void escapeForMarkdown(json::Value &value, StringRef key) {
  if (std::optional<StringRef> text = value.getAsString())
    value = key == "diagnostic" ? fenced(*text) : plain(*text);
  else if (json::Array *array = value.getAsArray())
    for (json::Value &item : *array)
      escapeForMarkdown(item, key);
  else if (json::Object *object = value.getAsObject())
    for (auto &[name, item] : *object)
      escapeForMarkdown(item, name);
}

std::string render(const std::string &name, json::Value data) {
  static const LazyRE2 notInXml = {R"([\x{FFFE}\x{FFFF}])"};
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::mustache::MustacheContext context(allocator, saver);
  llvm::mustache::Template main(templates.at(name), context);
  for (const auto &[partial, text] : templates)
    main.registerPartial(partial, text);
  if (name.ends_with(".md")) {
    escapeForMarkdown(data, "");
    main.overrideEscapeCharacters(llvm::mustache::EscapeMap());
  }
  (*data.getAsObject())["mark"] = reportMark;
  std::string text;
  llvm::raw_string_ostream out(text);
  main.render(data, out);
  RE2::GlobalReplace(&text, *notInXml, "\uFFFD");
  return text;
}

} // namespace

Error prepareOutputFolder(const Path &folder) {
  for (std::string name : {junitFile, summaryFile, pageFile}) {
    Path file = folder / name;
    if (isFolder(file) ||
        !StringRef(readFileIfAny(file).value_or(reportMark)).take_front(200).contains(reportMark))
      return badInput(file.string() + " is not the nightly job's, and would be replaced",
                      "name another folder with -o");
    // Remove partial files left by a killed run.
    for (const Path &other : listFolder(folder))
      if (other.extension() == ".partial" && other.stem().stem() == name)
        removeTree(other);
  }
  return makeFolder(folder);
}

Error writeOutputs(const Settings &settings, const Night &night, const History &history) {
  ReportView view(settings, night, history);
  TRY(writeFile(settings.outputFolder / pageFile, render("page.html", view.page())));
  TRY(writeFile(settings.outputFolder / summaryFile, render("summary.md", view.summary())));
  return writeFile(settings.outputFolder / junitFile, render("junit.xml", view.junit()));
}

std::string tallyLine(const NightRecord &night) {
  Strings parts;
  for (Status status : {Status::New, Status::Fixed, Status::Known, Status::Flaky, Status::Lost,
                        Status::Skipped, Status::Pass})
    if (night.count(status) || status == Status::New)
      parts.push_back(std::to_string(night.count(status)) + " " + spell(status));
  return llvm::join(parts, ", ") + "; " + counted(night.cells, "cell") + ", " +
         std::to_string(night.cached) + " unchanged";
}

std::string describe(const Boundary &boundary) {
  std::string text = boundary.change == Change::Regression
                         ? "passes on " + boundary.good + ", fails on " + boundary.bad
                         : "fails on " + boundary.bad + ", passes again on " + boundary.good;
  return boundary.between.empty()
             ? text
             : text + " (" + llvm::join(boundary.between, ", ") + " could not tell)";
}

} // namespace gpurepro::nightly
