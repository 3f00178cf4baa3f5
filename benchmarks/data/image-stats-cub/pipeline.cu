// Equalises a picture, finds its edges, and reports how sharp it is.
#include <cub/device/device_reduce.cuh>

#include <cmath>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <string>

#include "imaging/filters.cuh"
#include "imaging/load.cuh"
#include "imaging/statistics.cuh"

namespace imaging {

struct Report {
  float darkest, brightest, mean, deviation, strongest_edge, milliseconds;
};

std::ostream& operator<<(std::ostream& out, const Report& report) {
  return out << std::fixed << std::setprecision(2) << "range " << report.darkest << " to "
             << report.brightest << ", mean " << report.mean << " +- " << report.deviation
             << ", strongest edge " << report.strongest_edge << " (" << report.milliseconds
             << " ms)";
}

std::vector<Rgb> test_card(Extent extent) {
  std::vector<Rgb> pixels;
  pixels.reserve(extent.area());
  for (int y = 0; y < extent.height; ++y) {
    for (int x = 0; x < extent.width; ++x) {
      double ring = std::sin(std::hypot(x - extent.width / 2, y - extent.height / 2) / 9);
      auto level = static_cast<std::uint8_t>(96 + 48 * ring);
      pixels.push_back({level, static_cast<std::uint8_t>(x * 255 / extent.width), level});
    }
  }
  return pixels;
}

class Pipeline {
 public:
  explicit Pipeline(Extent extent)
      : extent_(extent), colour_(extent), grey_(extent), spare_(extent), bins_(kBins),
        curve_(kBins), rows_(extent.height), peak_(1) {}

  Report run(const std::vector<Rgb>& picture) {
    colour_.pixels().upload(picture);
    Timer timer(stream_);
    to_luma<<<tiles_over(extent_), block(), 0, stream_>>>(colour_.view(), grey_.view());
    blur(1.4f);
    equalise();
    Spread spread = measure();
    float edge = strongest_edge();
    integrate_rows<128><<<extent_.height, 128, 0, stream_>>>(grey_.view(), spare_.view());
    float mean = spread.total / extent_.area();
    float deviation = std::sqrt(spread.squares / extent_.area() - mean * mean);
    return {spread.low, spread.high, mean, deviation, edge, timer.milliseconds()};
  }

 private:
  static dim3 block() { return dim3(kTile, kTile); }

  void blur(float sigma) {
    auto taps = Taps<3>::gaussian(sigma);
    dim3 grid = tiles_over(extent_);
    convolve<Axis::X, Mirror><<<grid, block(), 0, stream_>>>(grey_.view(), spare_.view(), taps);
    convolve<Axis::Y, Mirror><<<grid, block(), 0, stream_>>>(spare_.view(), grey_.view(), taps);
  }

  void equalise() {
    constexpr int kThreads = 128, kItems = 4;
    int blocks = (extent_.area() + kThreads * kItems - 1) / (kThreads * kItems);
    bins_.clear(stream_);
    histogram<kThreads, kItems>
        <<<blocks, kThreads, 0, stream_>>>(grey_.pixels().data(), extent_.area(), bins_.data());
    equalising_curve<<<1, kBins, 0, stream_>>>(bins_.data(), curve_.data());
    remap<<<tiles_over(extent_), block(), 0, stream_>>>(grey_.view(), curve_.data());
  }

  Spread measure() {
    row_spreads<256><<<extent_.height, 256, 0, stream_>>>(grey_.view(), rows_.data());
    stream_.wait();
    std::vector<Spread> rows = rows_.download();
    return std::accumulate(rows.begin(), rows.end(), Spread{}, Widen{});
  }

  float strongest_edge() {
    gradient_magnitude<<<tiles_over(extent_), block(), 0, stream_>>>(grey_.view(), spare_.view());
    const float* edges = spare_.pixels().data();
    std::size_t bytes = 0;
    IMAGING_TRY(cub::DeviceReduce::Max(nullptr, bytes, edges, peak_.data(), extent_.area()));
    scratch_.reserve(bytes);
    IMAGING_TRY(cub::DeviceReduce::Max(scratch_.data(), bytes, edges, peak_.data(), extent_.area(),
                                       stream_));
    stream_.wait();
    return peak_.download().front();
  }

  Extent extent_;
  Stream stream_;
  Image<Rgb> colour_;
  Image<float> grey_, spare_;
  DeviceBuffer<unsigned> bins_;
  DeviceBuffer<float> curve_;
  DeviceBuffer<Spread> rows_;
  DeviceBuffer<float> peak_;
  DeviceBuffer<unsigned char> scratch_;
};

}  // namespace imaging

int main(int argc, char** argv) try {
  imaging::Extent extent{1920, 1080};
  imaging::Stream background;
  int rounds = 1;
  if (argc > 1 && std::string(argv[1]) == "--soak") {
    imaging::soak<2048><<<8, 128, 0, background>>>();
    rounds = 1000;
  }
  imaging::Pipeline pipeline(extent);
  std::vector<imaging::Rgb> picture = imaging::test_card(extent);
  for (int round = 0; round < rounds; ++round) std::cout << pipeline.run(picture) << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
