// What each part of a program needs, as Clang found it while instantiating the program.
//
//   template <class T> struct Box { T get() { return {}; }  T twice() { return 2 * get(); } };
//   __global__ void k(Box<int> box) { box.get(); }
//
// The kernel's statement needs the body of `get`, which needs `Box`. Nothing needs `twice`.
#pragma once

#include "backends/support/text.h"

namespace gpurepro::reducer {

using UnitId = uint32_t;

enum class UnitKind {
  Declaration, ///< Also a namespace's block, with its braces.
  Statement,
  Body,     ///< A `;` takes its place.
  ListItem, ///< A base or a member initializer, with the `:` or `,` before it.
};

/// A stretch of text that stays or goes as a whole, apart from the units inside it.
struct Unit {
  /// The bytes in the text. A unit of the prelude has none, nor has one that stands for a name.
  uint32_t begin = 0;
  uint32_t end = 0;
  UnitKind kind = UnitKind::Declaration;
  /// These must stay when this unit does. The enclosing unit is among them.
  std::vector<UnitId> needs;
};

/// How much a closure keeps that it may not need. Clang's tree has no trace of a use inside a
/// substitution, and other front ends instantiate what Clang does not.
enum class Caution {
  None, ///< For a rule that states a need, which no cut overrides.
  Low,
  Medium, ///< Also operators and constructors whose every visible use has gone.
  High,   ///< Also what Clang had no use for, if a kept template has its name.
};

/// Keeps a unit that nothing needs by name, such as a field, a specialization or a kernel.
struct Rule {
  /// The rule applies once all of these stay.
  std::vector<UnitId> given;
  UnitId kept = 0;
  /// The least caution at which the rule applies.
  Caution caution = Caution::Low;
};

struct UseGraph {
  /// Those with bytes come in the order of the text, each before the units inside it.
  std::vector<Unit> units;
  std::vector<Rule> rules;

  /// The graph as plain numbers. A JSON object for each unit would take a gigabyte for a library.
  std::string text() const;
  static UseGraph parse(StringRef text);
};

} // namespace gpurepro::reducer
