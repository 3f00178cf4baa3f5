// FASTQ input, and the flat layout in which reads live on the device.
#pragma once

#include <seqkit/runtime.cuh>

#include <istream>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace seqkit {

/// Half-open span of positions within one read.
struct Span {
  int first = 0;
  int last = 0;
  SEQKIT_HD int size() const { return last - first; }
};

struct Read {
  const char* bases;
  const char* quals;
  int length;
};

/// Non-owning view of a batch, passed to kernels by value.
struct BatchView {
  const char* bases;
  const char* quals;
  const int* offsets;
  int count;

  __device__ Read operator[](int i) const {
    const int at = offsets[i];
    return {bases + at, quals + at, offsets[i + 1] - at};
  }
};

struct HostBatch {
  std::vector<std::string> names;
  std::vector<char> bases;
  std::vector<char> quals;
  std::vector<int> offsets{0};

  int size() const { return static_cast<int>(names.size()); }

  void append(std::string_view name, std::string_view seq, std::string_view qual) {
    names.emplace_back(name);
    bases.insert(bases.end(), seq.begin(), seq.end());
    quals.insert(quals.end(), qual.begin(), qual.end());
    offsets.push_back(static_cast<int>(bases.size()));
  }

  void write(std::ostream& out, int i, Span keep) const {
    const int at = offsets[i] + keep.first;
    out << '@' << names[i] << '\n';
    out.write(bases.data() + at, keep.size()) << "\n+\n";
    out.write(quals.data() + at, keep.size()) << '\n';
  }
};

class DeviceBatch {
 public:
  explicit DeviceBatch(const HostBatch& host)
      : bases_(host.bases), quals_(host.quals), offsets_(host.offsets) {}

  int size() const { return static_cast<int>(offsets_.size()) - 1; }
  BatchView view() const { return {raw(bases_), raw(quals_), raw(offsets_), size()}; }

 private:
  thrust::device_vector<char> bases_;
  thrust::device_vector<char> quals_;
  thrust::device_vector<int> offsets_;
};

/// Reads four-line records. Wrapped sequences are not supported.
class FastqReader {
 public:
  explicit FastqReader(std::istream& in) : in_(in) {}

  /// Returns an empty batch at the end of the input.
  HostBatch next(std::size_t max_bases) {
    HostBatch batch;
    std::string name, seq, plus, qual;
    while (batch.bases.size() < max_bases && line(name)) {
      if (name.empty()) continue;
      if (!name.starts_with('@')) fail("expected '@'");
      if (!line(seq) || !line(plus) || !line(qual)) fail("truncated record");
      if (!plus.starts_with('+')) fail("expected '+'");
      if (seq.size() != qual.size()) fail("sequence and quality lengths differ");
      batch.append(std::string_view(name).substr(1), seq, qual);
    }
    return batch;
  }

 private:
  bool line(std::string& text) {
    if (!std::getline(in_, text)) return false;
    if (text.ends_with('\r')) text.pop_back();
    ++line_number_;
    return true;
  }

  [[noreturn]] void fail(const char* why) const {
    throw std::runtime_error("line " + std::to_string(line_number_) + ": " + why);
  }

  std::istream& in_;
  long line_number_ = 0;
};

}  // namespace seqkit
