#include "reproducer/reduce/pass.h"

namespace gpurepro {

Menu alternatives(size_t count, std::function<Expected<std::optional<Job>>(size_t)> make) {
  return {.count = count,
          .apply = [make = std::move(make)](const Choice &choice) { return make(choice.front()); },
          .clash = [](size_t, size_t) { return true; }};
}

Job withText(const Job &job, const std::string &file, std::string text) {
  Job changed = {job.commands, job.source, {{file, ""}}};
  changed.files.begin()->second = std::move(text);
  for (const auto &other : job.files)
    if (other.first != file)
      changed.files.insert(other);
  return changed;
}

} // namespace gpurepro
