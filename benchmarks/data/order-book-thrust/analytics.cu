// End-of-day analytics over an order feed: bars, volatility, flow, routing and depth.
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "book/depth.h"
#include "book/feed.h"
#include "book/functors.h"

namespace book {

template <class T>
T* raw(thrust::device_vector<T>& values) {
  return thrust::raw_pointer_cast(values.data());
}

struct Summary {
  std::size_t rejected = 0;
  std::size_t bars = 0;
  std::size_t blocks = 0;
  std::int64_t net_flow = 0;
  double volatility = 0;
  std::vector<float> imbalances;
};

class Session {
 public:
  Session(const std::vector<Order>& orders, int symbols, Price reference)
      : orders_(orders.begin(), orders.end()), symbols_(symbols), reference_(reference) {}

  Summary summarise(Nanos interval) {
    Summary summary;
    summary.rejected = reject_outliers(0.05);
    thrust::sort(orders_.begin(), orders_.end(), BySymbolThenTime{});
    summary.bars = build_bars(interval);
    summary.volatility = realised_volatility();
    summary.net_flow = net_flow();
    summary.blocks = route_orders();
    summary.imbalances = depth_imbalances();
    return summary;
  }

 private:
  static constexpr int kBlockExchange = 9;

  std::size_t reject_outliers(double width) {
    auto end = thrust::remove_if(orders_.begin(), orders_.end(), OutsideBand{reference_, width});
    std::size_t rejected = orders_.end() - end;
    orders_.erase(end, orders_.end());
    return rejected;
  }

  std::size_t build_bars(Nanos interval) {
    thrust::device_vector<Order> trades(orders_.size());
    auto last = thrust::copy_if(orders_.begin(), orders_.end(), trades.begin(), IsTrade{});
    std::size_t size = last - trades.begin();
    auto keys = thrust::make_transform_iterator(trades.begin(), KeyOfTrade{interval});
    auto singles = thrust::make_transform_iterator(trades.begin(), BarOfTrade{});
    thrust::device_vector<BarKey> bar_keys(size);
    bars_.resize(size);
    auto ends = thrust::reduce_by_key(keys, keys + size, singles, bar_keys.begin(), bars_.begin(),
                                      thrust::equal_to<BarKey>{}, MergeBars{});
    bars_.erase(ends.second, bars_.end());
    return bars_.size();
  }

  double realised_volatility() const {
    if (bars_.size() < 2) return 0;
    const Bar* bars = thrust::raw_pointer_cast(bars_.data());
    auto pairs = thrust::make_zip_iterator(thrust::make_tuple(bars, bars + 1));
    double variance = thrust::transform_reduce(thrust::device, pairs, pairs + (bars_.size() - 1),
                                               SquaredReturn{}, 0.0, thrust::plus<double>{});
    return std::sqrt(variance / (bars_.size() - 1));
  }

  std::int64_t net_flow() const {
    return thrust::transform_reduce(orders_.begin(), orders_.end(), SignedFlow{}, std::int64_t{0},
                                    thrust::plus<std::int64_t>{});
  }

  std::size_t route_orders() {
    int size = static_cast<int>(orders_.size());
    Route* routes = nullptr;
    BOOK_CHECK(cudaMalloc(&routes, size * sizeof(Route)));
    thrust::for_each(thrust::device, thrust::counting_iterator<int>(0),
                     thrust::counting_iterator<int>(size),
                     AssignRoute<400>{raw(orders_), routes, kBlockExchange});
    auto blocks = thrust::count_if(thrust::device, routes, routes + size, RoutedTo{kBlockExchange});
    BOOK_CHECK(cudaFree(routes));
    return blocks;
  }

  std::vector<float> depth_imbalances() {
    int size = static_cast<int>(orders_.size());
    thrust::device_vector<Level> bids(symbols_ * kMaxLevels), asks(symbols_ * kMaxLevels);
    thrust::device_vector<float> ratios(symbols_);
    build_depth<Side::Buy><<<symbols_, kMaxLevels>>>(raw(orders_), size, reference_, raw(bids));
    build_depth<Side::Sell><<<symbols_, kMaxLevels>>>(raw(orders_), size, reference_, raw(asks));
    imbalance<<<symbols_, kMaxLevels>>>(raw(bids), raw(asks), raw(ratios));
    BOOK_CHECK(cudaDeviceSynchronize());
    std::vector<float> host(symbols_);
    thrust::copy(ratios.begin(), ratios.end(), host.begin());
    return host;
  }

  thrust::device_vector<Order> orders_;
  thrust::device_vector<Bar> bars_;
  int symbols_;
  Price reference_;
};

void print(const Summary& summary, const SymbolTable& symbols) {
  std::printf("rejected   %zu\n", summary.rejected);
  std::printf("bars       %zu\n", summary.bars);
  std::printf("blocks     %zu\n", summary.blocks);
  std::printf("net flow   %lld\n", static_cast<long long>(summary.net_flow));
  std::printf("volatility %.6f\n", summary.volatility);
  for (int id = 0; id < symbols.size(); ++id) {
    std::printf("%-6s %+.3f\n", symbols.name(id).c_str(), summary.imbalances[id]);
  }
}

}  // namespace book

int main(int argc, char** argv) {
  book::SymbolTable symbols;
  book::FeedOptions options;
  for (int i = 1; i < argc; ++i) {
    if (std::strncmp(argv[i], "--orders=", 9) == 0) {
      options.orders = std::atoi(argv[i] + 9);
    } else {
      symbols.intern(argv[i]);
    }
  }
  if (symbols.size() == 0) {
    for (const char* name : {"ALFA", "BRVO", "CHRL", "DLTA"}) symbols.intern(name);
  }
  try {
    book::Session session(book::Feed(symbols, options).drain(), symbols.size(), options.reference);
    book::print(session.summarise(60 * book::kSecond), symbols);
  } catch (const book::DeviceError& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
