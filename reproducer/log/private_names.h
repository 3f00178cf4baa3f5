// The user and host names that a text gives away, so that a report can leave them out.
#pragma once

#include "backends/support/text.h"

namespace gpurepro {

struct PrivateNames {
  Strings users;
  Strings hosts;

  void add(const PrivateNames &others) {
    for (const std::string &user : others.users)
      addOnce(users, user);
    for (const std::string &host : others.hosts)
      addOnce(hosts, host);
  }

  static void fields(auto &self, auto field) {
    field("users", self.users);
    field("hosts", self.hosts);
  }
};

/// From home folders, prompts, variables, and the banners of CI systems and package builders.
PrivateNames findPrivateNames(StringRef text);

} // namespace gpurepro
