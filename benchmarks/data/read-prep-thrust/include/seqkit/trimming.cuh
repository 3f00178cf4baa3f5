// Adapter clipping, quality trimming and read filtering.
#pragma once

#include <seqkit/alphabet.cuh>
#include <seqkit/fastq.cuh>

#include <cub/block/block_reduce.cuh>

namespace seqkit::trim {

inline constexpr int kMaxAdapter = 32;

struct Adapter {
  Base bases[kMaxAdapter] = {};
  int length = 0;

  static Adapter parse(std::string_view text) {
    if (text.size() > kMaxAdapter) throw std::invalid_argument("adapter is too long");
    Adapter adapter;
    for (char letter : text) adapter.bases[adapter.length++] = encode(letter);
    return adapter;
  }
};

struct Settings {
  Adapter adapter;
  int min_overlap = 5;
  int cutoff = 20;
  int min_length = 36;
  float max_errors = 2.0f;
};

struct Totals {
  unsigned long long reads = 0;
  unsigned long long bases = 0;
  unsigned long long strong = 0;

  SEQKIT_HD Totals operator+(const Totals& other) const {
    return {reads + other.reads, bases + other.bases, strong + other.strong};
  }
};

namespace detail {

/// Leftmost place where the adapter matches with at most 10% mismatches.
__device__ inline int adapter_start(const Read& read, const Settings& s) {
  if (s.adapter.length == 0) return read.length;
  for (int at = 0; at + s.min_overlap <= read.length; ++at) {
    const int overlap = min(s.adapter.length, read.length - at);
    int budget = overlap / 10;
    for (int j = 0; j < overlap && budget >= 0; ++j) {
      if (encode(read.bases[at + j]) != s.adapter.bases[j]) --budget;
    }
    if (budget >= 0) return at;
  }
  return read.length;
}

template <class Encoding>
struct QualityModel {
  Read read;

  /// BWA's rule: cut the 3' end where the running deficit is largest.
  __device__ Span cut_tail(Span span, int cutoff) const {
    int deficit = 0;
    int worst = 0;
    Span kept = span;
    for (int i = span.last - 1; i >= span.first && deficit >= 0; --i) {
      deficit += cutoff - phred::score<Encoding>(read.quals[i]);
      if (deficit > worst) {
        worst = deficit;
        kept.last = i;
      }
    }
    return kept;
  }

  /// Sum of the per-base error probabilities over `span`.
  __device__ float expected_errors(Span span) const {
    // Instruments are only calibrated between Q2 and their ceiling.
    constexpr phred::Range calibrated{2, Encoding::ceiling};
    float sum = 0.0f;
    for (int i = span.first; i < span.last; ++i) {
      const int q = phred::score<Encoding>(read.quals[i]);
      sum += phred::error_rate(max(calibrated.lowest, min(q, calibrated.highest)));
    }
    return sum;
  }
};

template <class Encoding>
__global__ void __launch_bounds__(kBlockThreads)
    trim_reads(BatchView batch, Settings settings, Span* spans, Totals* totals) {
  using Reduce = cub::BlockReduce<Totals, kBlockThreads>;
  __shared__ typename Reduce::TempStorage scratch;

  Totals mine;
  SEQKIT_GRID_LOOP(r, batch.count) {
    const Read read = batch[r];
    const QualityModel<Encoding> model{read};

    Span span{0, adapter_start(read, settings)};
    while (span.size() > 0 && !is_called(encode(read.bases[span.first]))) ++span.first;
    span = model.cut_tail(span, settings.cutoff);

    if (span.size() < settings.min_length ||
        model.expected_errors(span) > settings.max_errors) {
      span = Span{};
    }
    spans[r] = span;

    mine.reads += span.size() > 0;
    mine.bases += span.size();
    for (int i = span.first; i < span.last; ++i) {
      mine.strong += is_strong(encode(read.bases[i]));
    }
  }

  const Totals block = Reduce(scratch).Sum(mine);
  if (threadIdx.x == 0) {
    atomicAdd(&totals->reads, block.reads);
    atomicAdd(&totals->bases, block.bases);
    atomicAdd(&totals->strong, block.strong);
  }
}

}  // namespace detail

struct Result {
  thrust::device_vector<Span> spans;  ///< empty span: the read was dropped
  Totals totals;
};

template <class Encoding>
Result run(const DeviceBatch& batch, const Settings& settings) {
  Result result;
  result.spans.resize(batch.size());
  thrust::device_vector<Totals> totals(1);
  detail::trim_reads<Encoding><<<blocks_for(batch.size()), kBlockThreads>>>(
      batch.view(), settings, raw(result.spans), raw(totals));
  SEQKIT_CUDA(cudaGetLastError());
  result.totals = totals[0];
  return result;
}

}  // namespace seqkit::trim
