// What CI systems, terminals and pasting do to a log, for tests to do again.
#pragma once

#include "backends/support/text.h"

#include <functional>

namespace gpurepro::test {

enum class Effect {
  Keeps,      ///< Every line stays a line.
  Overwrites, ///< Lines gain text that a terminal would not show.
  Breaks,     ///< Lines are cut at a width.
  Flattens,   ///< Newlines become spaces.
};

struct Wrapping {
  const char *name;
  std::function<std::string(StringRef)> apply;
  Effect effect = Effect::Keeps;
};

const std::vector<Wrapping> &wrappings();

} // namespace gpurepro::test
