// What this machine gives gpurepro, found by trying each thing.
#pragma once

#include "reproducer/replay/session.h"

namespace gpurepro {

enum class Health {
  Ok,
  Limited, ///< Some jobs cannot be done, or are done less well.
  Broken,  ///< No log can be taken to a repro.
};
constexpr auto spellings(Health) { return std::array{"ok", "limited", "broken"}; }

struct Check {
  std::string topic;
  Health health = Health::Ok;
  std::string found;
  std::string nextStep; ///< Empty where all is well.

  static void fields(auto &self, auto field) {
    field("check", self.topic);
    field("status", self.health);
    field("found", self.found);
    field("next_step", self.nextStep);
  }
};

Expected<std::vector<Check>> examineMachine(Session &session);

} // namespace gpurepro
