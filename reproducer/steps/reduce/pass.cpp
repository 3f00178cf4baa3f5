#include "reproducer/steps/reduce/pass.h"

namespace gpurepro::reducer {

EditSet alternatives(size_t count, std::function<Candidate(size_t)> make) {
  return {.count = count,
          .apply = [make = std::move(make)](const Choice &choice) { return make(choice.front()); },
          .clash = [](size_t, size_t) { return true; }};
}

EditSet alternativeSources(const Job &job, Strings texts) {
  size_t count = texts.size();
  return alternatives(count, [job, texts = std::move(texts)](size_t at) {
    return withText(job, job.source, texts[at]);
  });
}

Pass keepingOneSlice(Pass removals) {
  return {Order::Ranked, [offer = std::move(removals.offer)](const Job &job) -> Expected<EditSet> {
            constexpr size_t mostSlices = 16;
            EditSet all = TRY(offer(job));
            size_t slices = all.count < mostSlices / 2 ? 0 : std::min(all.count, mostSlices);
            return alternatives(slices, [all, slices](size_t slice) {
              Choice others;
              for (size_t edit = 0; edit < all.count; ++edit)
                if (edit * slices / all.count != slice)
                  others.push_back(edit);
              return all.apply(others);
            });
          }};
}

Job withText(const Job &job, const std::string &file, std::string text) {
  Job changed = {job.commands, job.source, {{file, ""}}};
  changed.files.begin()->second = std::move(text);
  for (const auto &other : job.files)
    if (other.first != file)
      changed.files.insert(other);
  return changed;
}

} // namespace gpurepro::reducer
