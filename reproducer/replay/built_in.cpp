#include "reproducer/replay/built_in.h"

namespace gpurepro {

const BuiltInRole *findBuiltInRole(Role role) {
  static const std::vector<BuiltInRole> table = {};
  for (const BuiltInRole &row : table)
    if (row.role == role)
      return &row;
  return nullptr;
}

} // namespace gpurepro
