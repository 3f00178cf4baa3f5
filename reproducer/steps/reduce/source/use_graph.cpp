#include "reproducer/steps/reduce/source/use_graph.h"

#include "llvm/Support/raw_ostream.h"

#include <algorithm>

namespace gpurepro::reducer {

std::string UseGraph::text() const {
  std::string result;
  llvm::raw_string_ostream out(result);
  auto write = [&](const std::vector<UnitId> &ids) {
    out << ids.size() << ' ';
    for (UnitId id : ids)
      out << id << ' ';
  };
  out << units.size() << ' ' << rules.size() << ' ';
  for (const Unit &unit : units) {
    out << unit.begin << ' ' << unit.end << ' ' << static_cast<int>(unit.kind) << ' ';
    write(unit.needs);
  }
  for (const Rule &rule : rules) {
    write(rule.given);
    out << rule.kept << ' ' << static_cast<int>(rule.caution) << ' ';
  }
  return result;
}

UseGraph UseGraph::parse(StringRef text) {
  auto number = [&] {
    uint32_t value = 0;
    text.consumeInteger(10, value);
    text = text.substr(1);
    return value;
  };
  auto list = [&] {
    std::vector<UnitId> ids(number());
    std::ranges::generate(ids, number);
    return ids;
  };
  UseGraph graph;
  graph.units.resize(number());
  graph.rules.resize(number());
  for (Unit &unit : graph.units)
    unit = {number(), number(), static_cast<UnitKind>(number()), list()};
  for (Rule &rule : graph.rules)
    rule = {list(), number(), static_cast<Caution>(number())};
  return graph;
}

} // namespace gpurepro::reducer
