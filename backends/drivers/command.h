#pragma once

#include "backends/support/text.h"
#include "backends/toolchain/role.h"

namespace gpurepro {

/// One run of a role, with paths relative to the working folder.
struct Command {
  Role role = Role::Nvcc;
  Strings args;

  bool operator==(const Command &) const = default;
  static void fields(auto &self, auto field) {
    field("role", self.role);
    field("args", self.args);
  }
};

} // namespace gpurepro
