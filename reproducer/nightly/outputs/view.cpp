#include "reproducer/nightly/outputs/view.h"

#include "reproducer/case/storage.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"

namespace gpurepro::nightly {
namespace {

constexpr size_t maxMessageBytes = 400, maxDiagnosticBytes = 6000;

json::Value textOrNull(StringRef text) { return text.empty() ? nullptr : jsonText(text); }

/// Null for an empty list. Otherwise `items` has the first `limit`, and `more` counts the rest.
json::Value listOf(const auto &all, size_t limit, auto convert) {
  json::Array items;
  for (const auto &item : llvm::ArrayRef(all).take_front(limit))
    items.push_back(convert(item));
  if (items.empty())
    return nullptr;
  return json::Object{
      {"more", textOrNull(all.size() > limit ? std::to_string(all.size() - limit) : "")},
      {"items", std::move(items)}};
}

/// The user and host names that the night's logs, cases and paths give away.
PrivateNames namesIn(const Night &night, const History &history) {
  std::set<StringRef> texts;
  PrivateNames names;
  for (const Finding &finding : night.findings) {
    names.add(finding.cell.privateNames);
    if (finding.failure)
      texts.insert(history.failures.at(finding.failure).evidence.output);
    if (finding.cell.location.starts_with('/'))
      texts.insert(finding.cell.location);
  }
  for (const MissingInput &input : night.missing)
    if (size_t path = input.why.find('/'); path != std::string::npos)
      texts.insert(StringRef(input.why).substr(path).split(' ').first);
  names.add(findPrivateNames(llvm::join(texts, "\n")));
  return names;
}

/// Consecutive test cases that differ only in their names share one entry of `groups`.
struct Suite {
  json::Array groups;
  std::map<std::string, size_t> counts;
  std::array<std::string, 4> lastGroup;

  /// `group` is the class name and, unless the test passes, an element's tag, message and text.
  void add(const std::string &name, const std::array<std::string, 4> &group) {
    if (groups.empty() || group != lastGroup)
      groups.push_back(json::Object{{"class", group[0]},
                                    {"tag", textOrNull(group[1])},
                                    {"message", group[2]},
                                    {"text", group[3]},
                                    {"names", json::Array()}});
    groups.back().getAsObject()->getArray("names")->push_back(name);
    lastGroup = group;
    ++counts["tests"];
    ++counts[group[1]];
  }
};

} // namespace

ReportView::ReportView(const Settings &settings, const Night &night, const History &history)
    : settings(settings), history(history), tonight(history.nights.at(night.number)),
      scrubber(namesIn(night, history)) {
  for (const auto &[cell, status, failure, goodRelease] : night.findings) {
    bool isKernel = cell.kind == CellKind::Compile || cell.kind == CellKind::Launch;
    cells.push_back({isKernel ? cell.id.name : clean(cell.id.name), clean(cell.id.arch),
                     clean(cell.label), clean(cell.reason), cell.kind, status, failure});
  }
  std::map<FailureId, ReportCells> byFailure;
  for (const ReportCell &cell : cells)
    if (cell.failure)
      byFailure[cell.failure].push_back(&cell);
  for (auto &[id, group] : byFailure)
    std::ranges::stable_sort(groups.emplace_back(group), std::greater(), &ReportCell::status);
  // Changes, including fixes, come before known failures.
  std::ranges::stable_sort(groups, std::greater(), [](const ReportCells &group) {
    return std::tuple(group[0]->status != Status::Known, group[0]->status, group.size());
  });
  for (const MissingInput &input : night.missing)
    missing.push_back({clean(input.what), clean(input.why)});
}

/// Scrubs each distinct text once, because ten thousand cells share a few dozen.
const std::string &ReportView::clean(StringRef text) {
  auto [entry, isNew] = cleaned.try_emplace(text);
  if (isNew)
    entry->second = jsonText(printable(scrubber.scrub(text))).getAsString()->str();
  return entry->second;
}

std::string ReportView::headline() const {
  if (size_t count =
          llvm::count_if(groups, [](auto &one) { return one[0]->status == Status::New; }))
    return counted(count, "new failure");
  if (!missing.empty())
    return "No new failure, but not everything ran";
  if (uint64_t fixed = tonight.count(Status::Fixed))
    return counted(fixed, "cell") + " fixed";
  return history.nights.rbegin()->first == 1 ? "Baseline recorded" : "No new failure";
}

Path ReportView::bundleOf(FailureId id) const {
  const Investigation &investigation = history.failures.at(id).investigation;
  Path bundle = Path(investigation.folder) / bundleFile;
  return investigation.bundled && isFile(bundle) ? bundle : Path();
}

json::Object ReportView::failure(const ReportCells &group, size_t mostCells) {
  const ReportCell &first = *group[0];
  const auto &[evidence, streaks, investigation] = history.failures.at(first.failure);
  bool withheld = evidence.quotesSource && !settings.includeSource;
  std::string message = withheld ? evidence.shareableMessage() : evidence.message();
  // What follows the colon names the user's files, and quotes their errors.
  StringRef trouble = investigation.trouble;
  trouble = withheld && trouble.starts_with("not reproduced") ? trouble.split(':').first : trouble;
  StringRef diagnostic = withheld ? message : StringRef(evidence.output).trim();
  json::Array boundaries;
  for (const Boundary &boundary : investigation.boundaries)
    boundaries.push_back(clean(describe(boundary)));
  auto release = [&](const Sample &run) {
    const std::string &name = clean(run.toolchain);
    if (run.verdict == Verdict::Pass)
      return json::Object{{"status", "pass"}, {"text", "✓ " + name}};
    if (run.verdict == Verdict::Reproduced)
      return json::Object{{"status", "known"}, {"text", "× " + name}};
    return json::Object{{"status", run.verdict == Verdict::Flaky ? "flaky" : "skipped"},
                        {"text", name + ": " + spell(run.verdict)}};
  };
  auto workaround = [&](const Workaround &one) {
    return clean(one.change + " (verified on " + one.verifiedOn + ")");
  };
  auto cell = [](const ReportCell *one) {
    return json::Object{
        {"status", spell(one->status)}, {"sign", signOf(one->status)}, {"place", one->place()}};
  };
  Path bundle = bundleOf(first.failure), link = bundle.lexically_relative(settings.outputFolder);
  return json::Object{{"id", std::to_string(first.failure)},
                      {"status", spell(first.status)},
                      {"isNew", first.status == Status::New},
                      {"message", jsonText(abbreviate(clean(message), maxMessageBytes))},
                      {"diagnostic", jsonText(abbreviate(clean(diagnostic), maxDiagnosticBytes))},
                      {"timeline", listOf(investigation.timeline, SIZE_MAX, release)},
                      {"boundaries", std::move(boundaries)},
                      {"workarounds", listOf(investigation.workarounds, SIZE_MAX, workaround)},
                      {"bundle", textOrNull(bundle.empty() ? "" : clean(link.string()))},
                      {"trouble", textOrNull(clean(trouble))},
                      {"cellCount", counted(group.size(), "cell")},
                      {"cells", listOf(group, mostCells, cell)}};
}

json::Object ReportView::page() {
  constexpr size_t mostFailures = 300, mostAboveTheMap = 8, mostCells = 12;
  // Bundles are embedded until they total 4 MiB, so that the page can be mailed alone.
  size_t room = 4 << 20;
  std::set<FailureId> linked;
  auto card = [&](const ReportCells &group) {
    json::Object object = failure(group, mostCells);
    FailureId id = *linked.insert(group[0]->failure).first;
    object["strip"] = nightsStrip(history, id, group[0]->status);
    if (std::optional<std::string> zip = readFileIfAny(bundleOf(id)); zip && zip->size() <= room) {
      room -= zip->size();
      object["zip"] = llvm::encodeBase64(*zip);
    }
    return object;
  };
  json::Array changes, counts;
  for (const ReportCells &group : llvm::ArrayRef(groups).take_front(mostAboveTheMap))
    if (group[0]->status != Status::Known)
      changes.push_back(card(group));
  for (Status status : {Status::New, Status::Fixed, Status::Known, Status::Flaky, Status::Lost,
                        Status::Pass, Status::Skipped})
    if (uint64_t count = tonight.count(status))
      counts.push_back(json::Object{
          {"status", spell(status)}, {"sign", signOf(status)}, {"count", std::to_string(count)}});
  size_t above = changes.size();
  json::Object page{
      {"headline", headline()},
      {"date", dateOf(tonight)},
      {"size",
       counted(tonight.cells, "cell") + ", " + std::to_string(tonight.cached) + " unchanged"},
      {"counts", std::move(counts)},
      {"missing", toJson(missing)},
      {"changes", std::move(changes)},
      {"trend", trendChart(history)},
      {"othersTitle", above ? "Other" : "Known"},
      {"others", listOf(llvm::ArrayRef(groups).drop_front(above), mostFailures - above, card)}};
  addHeatMaps(page, cells, linked);
  return page;
}

json::Object ReportView::summary() {
  constexpr size_t mostItems = 20, mostCells = 8;
  // Lists the failures that have cells of this status. A new one is shown with all its cells.
  auto withStatus = [&](Status status) {
    std::vector<ReportCells> found;
    for (ReportCells group : groups) {
      if (status != Status::New || group[0]->status != status)
        std::erase_if(group, [&](const ReportCell *cell) { return cell->status != status; });
      if (!group.empty())
        found.push_back(std::move(group));
    }
    return listOf(found, mostItems, [&](const ReportCells &group) {
      json::Object object = failure(group, mostCells);
      object["several"] = group.size() > 1;
      object["place"] = group[0]->place();
      return object;
    });
  };
  json::Array sections;
  for (auto [status, title] :
       {std::pair(Status::Fixed, "Fixed"), {Status::Flaky, "Flaky"}, {Status::Known, "Known"}})
    if (json::Value list = withStatus(status); json::Object *section = list.getAsObject()) {
      (*section)["title"] = title;
      sections.push_back(std::move(list));
    }
  return json::Object{{"headline", headline()},
                      {"date", dateOf(tonight)},
                      {"tally", tallyLine(tonight)},
                      {"missing", listOf(missing, mostItems, toJson<MissingInput>)},
                      {"new", withStatus(Status::New)},
                      {"sections", std::move(sections)}};
}

/// Only a new failure is a <failure>, and only something lost is an <error>.
json::Object ReportView::junit() {
  std::map<FailureId, std::pair<const ReportCell *, json::Object>> failures;
  for (const ReportCells &group : groups)
    failures[group[0]->failure] = {group[0], failure(group, 0)};
  llvm::MapVector<StringRef, Suite> suites;
  for (const MissingInput &input : missing)
    suites["lost"].add(input.what, {"lost", "error", input.why});
  for (const ReportCell &cell : cells) {
    const auto &[first, shown] = failures[cell.failure];
    auto field = [&](StringRef key) { return shown.getString(key).value_or("").str(); };
    std::string tag, message, text;
    if (cell.status == Status::New) {
      tag = "failure";
      message = field("message");
      // Only the first cell carries the diagnostic, because thousands may share it.
      text = &cell == first ? field("diagnostic") : message;
      for (const json::Value &boundary : *shown.getArray("boundaries"))
        text += "\n" + boundary.getAsString()->str();
      text += "\n" + field(shown.getString("bundle") ? "bundle" : "trouble");
    } else if (cell.status != Status::Pass && cell.status != Status::Fixed) {
      tag = cell.status == Status::Lost ? "error" : "skipped";
      message = cell.failure && cell.status != Status::Lost
                    ? spell(cell.status) + ": " + field("message")
                    : cell.reason;
    }
    suites[cell.toolchain].add(
        cell.name,
        {cell.toolchain + (cell.arch.empty() ? "" : " " + cell.arch), tag, message, text});
  }
  json::Object all{{"suites", json::Array()}};
  std::map<std::string, size_t> totals;
  for (auto &[name, suite] : suites) {
    json::Object object{{"name", name}, {"groups", std::move(suite.groups)}};
    for (const char *key : {"tests", "failure", "error", "skipped"}) {
      object[key] = std::to_string(suite.counts[key]);
      totals[key] += suite.counts[key];
    }
    all.getArray("suites")->push_back(std::move(object));
  }
  for (const char *key : {"tests", "failure", "error", "skipped"})
    all[key] = std::to_string(totals[key]);
  return all;
}

} // namespace gpurepro::nightly
