// Orders as the feed delivers them, and what is kept of them.
#pragma once

#include "book/config.h"

namespace book {

enum class Side : std::uint8_t { Buy, Sell };
enum class Action : std::uint8_t { Add, Amend, Cancel, Trade };

BOOK_HD constexpr Side opposite(Side side) { return side == Side::Buy ? Side::Sell : Side::Buy; }

struct Order {
  Nanos time;
  Price price;
  Quantity quantity;
  SymbolId symbol;
  Side side;
  Action action;

  BOOK_HD bool is_trade() const { return action == Action::Trade; }
  BOOK_HD double notional() const { return static_cast<double>(price) * quantity; }
  BOOK_HD Quantity signed_quantity() const { return side == Side::Buy ? quantity : -quantity; }
};

// The exchange and session that an order was routed to.
struct Venue {
  int exchange;
  char session;
  BOOK_HD constexpr Venue() : exchange(1), session('R') {}
};

// Venue's tail padding holds the flags, so a route is eight bytes.
struct Route {
  [[no_unique_address]] Venue venue;
  char flags = 3;
};

struct Level {
  Price price = 0;
  Quantity resting = 0;
  int orders = 0;

  BOOK_HD void apply(const Order &order) {
    switch (order.action) {
    case Action::Add:
      resting += order.quantity;
      ++orders;
      break;
    case Action::Amend:
      resting += order.quantity / 2;
      break;
    case Action::Cancel:
    case Action::Trade:
      resting = resting > order.quantity ? resting - order.quantity : 0;
      orders -= orders > 0;
      break;
    }
  }
};

struct Bar {
  Price open, high, low, close;
  double turnover;
  std::int64_t volume;
  Nanos first, last;

  BOOK_HD static Bar of(const Order &trade) {
    return {trade.price,      trade.price,    trade.price, trade.price,
            trade.notional(), trade.quantity, trade.time,  trade.time};
  }
  BOOK_HD double vwap() const { return volume ? turnover / volume : 0.0; }
  BOOK_HD Price range() const { return high - low; }
};

struct BarKey {
  SymbolId symbol;
  std::uint32_t bucket;
};

BOOK_HD inline bool operator==(BarKey a, BarKey b) {
  return a.symbol == b.symbol && a.bucket == b.bucket;
}

} // namespace book
