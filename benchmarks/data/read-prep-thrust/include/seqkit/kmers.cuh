// Counts of short canonical k-mers, used to spot contamination.
#pragma once

#include <seqkit/alphabet.cuh>
#include <seqkit/fastq.cuh>

#include <thrust/copy.h>
#include <thrust/count.h>

#include <algorithm>
#include <numeric>

namespace seqkit::kmer {

/// Keeps both strands of the last K bases.
template <int K>
class Roller {
  static_assert(K > 0 && K <= 12, "the table is indexed directly by k-mer");

 public:
  static constexpr std::uint32_t kMask = (1u << (2 * K)) - 1;

  /// True once K called bases in a row have been seen.
  SEQKIT_HD bool push(Base b) {
    if (!is_called(b)) {
      run_ = 0;
      return false;
    }
    forward_ = ((forward_ << 2) | static_cast<std::uint32_t>(b)) & kMask;
    reverse_ = (reverse_ >> 2) | (static_cast<std::uint32_t>(complement(b)) << (2 * K - 2));
    return ++run_ >= K;
  }

  SEQKIT_HD std::uint32_t canonical() const {
    return forward_ < reverse_ ? forward_ : reverse_;
  }

 private:
  std::uint32_t forward_ = 0;
  std::uint32_t reverse_ = 0;
  int run_ = 0;
};

template <int K>
__global__ void tally(BatchView batch, const Span* spans, unsigned* counts) {
  SEQKIT_GRID_LOOP(r, batch.count) {
    const Read read = batch[r];
    const auto [first, last] = spans[r];
    Roller<K> roller;
    for (int i = first; i < last; ++i) {
      if (roller.push(encode(read.bases[i]))) atomicAdd(&counts[roller.canonical()], 1u);
    }
  }
}

struct Entry {
  std::string text;
  unsigned count;
};

template <int K>
class Table {
 public:
  Table() : counts_(std::size_t{Roller<K>::kMask} + 1, 0u) {}

  /// Returns the number of reads visited.
  int add(const DeviceBatch& batch, const thrust::device_vector<Span>& spans) {
    tally<K><<<blocks_for(batch.size()), kBlockThreads>>>(batch.view(), raw(spans),
                                                         raw(counts_));
    SEQKIT_CUDA(cudaGetLastError());
    return batch.size();
  }

  std::size_t distinct() const {
    return counts_.size() - thrust::count(counts_.begin(), counts_.end(), 0u);
  }

  std::vector<Entry> most_common(std::size_t n) const {
    std::vector<unsigned> host(counts_.size());
    thrust::copy(counts_.begin(), counts_.end(), host.begin());

    std::vector<std::uint32_t> order(host.size());
    std::iota(order.begin(), order.end(), 0u);
    n = std::min(n, order.size());
    std::partial_sort(order.begin(), order.begin() + n, order.end(),
                      [&](auto a, auto b) { return host[a] > host[b]; });

    std::vector<Entry> top;
    for (std::size_t i = 0; i < n && host[order[i]] > 0; ++i) {
      top.push_back({spell(order[i], K), host[order[i]]});
    }
    return top;
  }

 private:
  thrust::device_vector<unsigned> counts_;
};

}  // namespace seqkit::kmer
