// Only a new failure is a <failure>, and only a loss is an <error>.
#include "reproducer/nightly/outputs/view.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

namespace gpurepro::nightly {
namespace {

struct Suite {
  std::string body;
  size_t tests = 0, failures = 0, errors = 0, skipped = 0;

  void add(StringRef group, StringRef name, const std::string &inside) {
    ++tests;
    body += "<testcase classname=\"" + escaped(group) + "\" name=\"" + escaped(name) + "\"" +
            (inside.empty() ? "/>\n" : ">" + inside + "</testcase>\n");
  }

  std::string counts() const {
    return llvm::formatv(R"(tests="{0}" failures="{1}" errors="{2}" skipped="{3}")", tests,
                         failures, errors, skipped);
  }
};

std::string element(const std::string &tag, StringRef message, StringRef text = "") {
  return "<" + tag + " message=\"" + escaped(message) + "\">" + escaped(text) + "</" + tag + ">";
}

/// The diagnostic goes with one of the failure's cells, since thousands may share it.
std::string details(const ShownFailure &failure, const ShownCell &cell) {
  std::string text = &cell == failure.cells.front() ? failure.diagnostic : failure.message;
  for (const std::string &boundary : failure.boundaries)
    text += "\n" + boundary;
  return text + "\n" + (failure.bundleLink.empty() ? failure.trouble : failure.bundleLink);
}

void addCell(Suite &suite, const ShownCell &cell, const ShownFailure *failure) {
  std::string inside;
  if (cell.status == Status::New) {
    ++suite.failures;
    inside = element("failure", failure->message, details(*failure, cell));
  } else if (cell.status == Status::Lost) {
    ++suite.errors;
    inside = element("error", cell.reason);
  } else if (cell.status != Status::Pass && cell.status != Status::Fixed) {
    ++suite.skipped;
    inside =
        element("skipped", failure ? spell(cell.status) + ": " + failure->message : cell.reason);
  }
  suite.add(cell.toolchain + (cell.arch.empty() ? "" : " " + cell.arch), cell.name, inside);
}

} // namespace

std::string junitText(const ReportView &view) {
  std::map<FailureId, const ShownFailure *> failures;
  for (const ShownFailure &failure : view.failures)
    failures[failure.id] = &failure;
  llvm::MapVector<StringRef, Suite> suites;
  for (const MissingInput &input : view.missing) {
    suites["lost"].add("lost", input.what, element("error", input.why));
    ++suites["lost"].errors;
  }
  for (const ShownCell &cell : view.cells)
    addCell(suites[cell.toolchain], cell, failures[cell.failure]);
  Suite all;
  for (const auto &[name, suite] : suites) {
    all.body += "<testsuite name=\"" + escaped(name) + "\" " + suite.counts() + ">\n" + suite.body +
                "</testsuite>\n";
    all.tests += suite.tests;
    all.failures += suite.failures;
    all.errors += suite.errors;
    all.skipped += suite.skipped;
  }
  return std::string("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n") + reportMark +
         "<testsuites name=\"gpurepro nightly\" " + all.counts() + ">\n" + all.body +
         "</testsuites>\n";
}

} // namespace gpurepro::nightly
