// Counts temperature readings by band.
#include <thrust/device_vector.h>
#include <thrust/for_each.h>

#include <vector>

namespace weather {

struct Limits {
  int low, high;
};

class Histogram {
public:
  explicit Histogram(int bands) : counts_(bands) {}

  void add(const thrust::device_vector<float> &readings) {
    int *counts = counts_.data().get();
    int bands = counts_.size();
    thrust::for_each(readings.begin(), readings.end(), [=] __device__(float reading) {
      static auto [coldest, hottest] = Limits{-40, 60};
      int band = (reading - coldest) * bands / (hottest - coldest);
      atomicAdd(counts + max(0, min(band, bands - 1)), 1);
    });
  }

  std::vector<int> counts() const {
    std::vector<int> copy(counts_.size());
    thrust::copy(counts_.begin(), counts_.end(), copy.begin());
    return copy;
  }

private:
  thrust::device_vector<int> counts_;
};

} // namespace weather

std::vector<int> survey(const std::vector<float> &readings) {
  weather::Histogram histogram(20);
  histogram.add(readings);
  return histogram.counts();
}
