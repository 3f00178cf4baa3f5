// What the Thrust algorithms apply to each order.
#pragma once

#include <thrust/tuple.h>

#include <cmath>

#include "book/order.h"

namespace book {

struct BySymbolThenTime {
  BOOK_HD bool operator()(const Order &a, const Order &b) const {
    return a.symbol != b.symbol ? a.symbol < b.symbol : a.time < b.time;
  }
};

struct IsTrade {
  BOOK_HD bool operator()(const Order &order) const { return order.is_trade(); }
};

struct OutsideBand {
  Price reference;
  double width;

  BOOK_HD bool operator()(const Order &order) const {
    double distance = fabs(static_cast<double>(order.price - reference));
    return distance > width * reference;
  }
};

struct KeyOfTrade {
  Nanos interval;

  BOOK_HD BarKey operator()(const Order &trade) const {
    return {trade.symbol, static_cast<std::uint32_t>(trade.time / interval)};
  }
};

struct BarOfTrade {
  BOOK_HD Bar operator()(const Order &trade) const { return Bar::of(trade); }
};

struct MergeBars {
  BOOK_HD Bar operator()(const Bar &a, const Bar &b) const {
    Bar merged = a.first <= b.first ? a : b;
    merged.close = a.last >= b.last ? a.close : b.close;
    merged.last = a.last >= b.last ? a.last : b.last;
    merged.high = a.high > b.high ? a.high : b.high;
    merged.low = a.low < b.low ? a.low : b.low;
    merged.turnover = a.turnover + b.turnover;
    merged.volume = a.volume + b.volume;
    return merged;
  }
};

struct SignedFlow {
  BOOK_HD std::int64_t operator()(const Order &order) const {
    return order.is_trade() ? order.signed_quantity() : 0;
  }
};

struct SquaredReturn {
  template <class Pair>
  BOOK_HD double operator()(const Pair &bars) const {
    double before = thrust::get<0>(bars).vwap();
    double after = thrust::get<1>(bars).vwap();
    if (before <= 0 || after <= 0)
      return 0;
    double change = log(after / before);
    return change * change;
  }
};

// Large orders go to the block venue, and cancelled ones back to the default route.
template <int BlockSize>
struct AssignRoute {
  const Order *orders;
  Route *routes;
  int block_exchange;

  BOOK_DEVICE void operator()(int index) const {
    const Order &order = orders[index];
    if (order.action == Action::Cancel) {
      constexpr Route unrouted{};
      routes[index] = unrouted;
      return;
    }
    Route &route = routes[index];
    route.venue.exchange = order.quantity >= BlockSize ? block_exchange : order.symbol % 4;
    route.venue.session = order.time < 1800 * kSecond ? 'O' : 'R';
    route.flags = static_cast<char>(order.side == Side::Buy ? 1 : 2);
  }
};

struct RoutedTo {
  int exchange;

  BOOK_HD bool operator()(const Route &route) const { return route.venue.exchange == exchange; }
};

} // namespace book
