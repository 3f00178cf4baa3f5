// Resting depth around a reference price, one block for each symbol.
#pragma once

#include "book/order.h"

namespace book {
namespace detail {

BOOK_DEVICE inline int level_of(Price price, Price reference) {
  return static_cast<int>(clamp<Price>(price - reference + kMaxLevels / 2, 0, kMaxLevels - 1));
}

BOOK_DEVICE inline int first_at_least(const Order *orders, int size, int symbol) {
  int low = 0, high = size;
  while (low < high) {
    int middle = low + (high - low) / 2;
    if (orders[middle].symbol < symbol) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

template <class T>
BOOK_DEVICE T warp_sum(T value) {
  for (int offset = 16; offset > 0; offset /= 2) {
    value += __shfl_down_sync(0xffffffffu, value, offset);
  }
  return value;
}

} // namespace detail

template <Side Wanted>
__global__ void build_depth(const Order *orders, int size, Price reference, Level *depth) {
  int begin = detail::first_at_least(orders, size, blockIdx.x);
  int end = detail::first_at_least(orders, size, blockIdx.x + 1);
  Level level;
  level.price = reference + threadIdx.x - kMaxLevels / 2;
  for (int i = begin; i < end; ++i) {
    const Order &order = orders[i];
    Side side = order.is_trade() ? opposite(order.side) : order.side;
    if (side == Wanted && detail::level_of(order.price, reference) == threadIdx.x) {
      level.apply(order);
    }
  }
  depth[blockIdx.x * kMaxLevels + threadIdx.x] = level;
}

__global__ void imbalance(const Level *bids, const Level *asks, float *out) {
  __shared__ int totals[2];
  if (threadIdx.x < 2)
    totals[threadIdx.x] = 0;
  __syncthreads();
  int slot = blockIdx.x * kMaxLevels + threadIdx.x;
  int bid = detail::warp_sum(bids[slot].resting);
  int ask = detail::warp_sum(asks[slot].resting);
  if (threadIdx.x % 32 == 0) {
    atomicAdd(&totals[0], bid);
    atomicAdd(&totals[1], ask);
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    int both = totals[0] + totals[1];
    out[blockIdx.x] = both ? static_cast<float>(totals[0] - totals[1]) / both : 0.0f;
  }
}

} // namespace book
