// Two-bit nucleotide codes and Phred quality scores.
#pragma once

#include <seqkit/runtime.cuh>

#include <cstdint>
#include <string>

namespace seqkit {

enum class Base : std::uint8_t { A = 0, C = 1, G = 2, T = 3, N = 4 };

SEQKIT_HD Base encode(char letter) {
  switch (letter & ~0x20) {  // soft-masked (lower case) bases count as usual
    case 'A': return Base::A;
    case 'C': return Base::C;
    case 'G': return Base::G;
    case 'T':
    case 'U': return Base::T;
    default: return Base::N;
  }
}

SEQKIT_HD bool is_called(Base b) { return b != Base::N; }

SEQKIT_HD bool is_strong(Base b) { return b == Base::C || b == Base::G; }

SEQKIT_HD Base complement(Base b) {
  return is_called(b) ? static_cast<Base>(3 - static_cast<int>(b)) : b;
}

/// Spells out a k-mer packed with its first base in the highest bits.
template <class Word>
std::string spell(Word packed, int k) {
  std::string text(k, 'N');
  for (int i = k - 1; i >= 0; --i) {
    text[i] = "ACGT"[packed & 3];
    packed >>= 2;
  }
  return text;
}

namespace phred {

/// Closed interval of scores.
struct Range {
  int lowest, highest;
};

/// Sanger / Illumina 1.8+.
struct Sanger {
  static constexpr int offset = 33;
  static constexpr int ceiling = 41;
};

/// Illumina 1.3 to 1.7, still found in archived runs.
struct Legacy {
  static constexpr int offset = 64;
  static constexpr int ceiling = 40;
};

template <class Encoding>
SEQKIT_HD int score(char symbol) {
  return static_cast<int>(symbol) - Encoding::offset;
}

/// Probability that a call with score `q` is wrong.
__device__ inline float error_rate(int q) { return exp10f(-0.1f * q); }

}  // namespace phred
}  // namespace seqkit
