// A synthetic feed, so that the demo needs no market data.
#pragma once

#include <algorithm>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "book/order.h"

namespace book {

class SymbolTable {
public:
  SymbolId intern(const std::string &name) {
    auto [entry, added] = ids_.try_emplace(name, static_cast<SymbolId>(names_.size()));
    if (added)
      names_.push_back(name);
    return entry->second;
  }
  const std::string &name(SymbolId id) const { return names_.at(id); }
  int size() const { return static_cast<int>(names_.size()); }

private:
  std::map<std::string, SymbolId> ids_;
  std::vector<std::string> names_;
};

struct FeedOptions {
  int orders = 1 << 18;
  Price reference = 10000;
  double volatility = 0.4;
  double orders_per_second = 80;
  unsigned seed = 11;
};

class Feed {
public:
  Feed(const SymbolTable &symbols, FeedOptions options)
      : options_(options), random_(options.seed), middles_(symbols.size(), options.reference) {}

  Order next() {
    now_ += static_cast<Nanos>(gap_(random_) / options_.orders_per_second * kSecond);
    auto symbol = static_cast<SymbolId>(random_() % middles_.size());
    double &middle = middles_[symbol];
    middle = std::max(1.0, middle + options_.volatility * step_(random_));
    Side side = random_() % 2 ? Side::Buy : Side::Sell;
    double offset = (side == Side::Buy ? -4 : 4) * gap_(random_);
    auto quantity = static_cast<Quantity>(1 + 100 * gap_(random_));
    return {now_, static_cast<Price>(middle + offset), quantity, symbol, side, action()};
  }

  std::vector<Order> drain() {
    std::vector<Order> orders(options_.orders);
    std::generate(orders.begin(), orders.end(), [this] { return next(); });
    return orders;
  }

private:
  Action action() {
    unsigned roll = random_() % 100;
    if (roll < 50)
      return Action::Add;
    if (roll < 60)
      return Action::Amend;
    return roll < 88 ? Action::Cancel : Action::Trade;
  }

  FeedOptions options_;
  std::mt19937_64 random_;
  std::exponential_distribution<double> gap_{1.0};
  std::normal_distribution<double> step_;
  std::vector<double> middles_;
  Nanos now_ = 0;
};

} // namespace book
