// Assembly on the host, and compressed rows on the device.
#pragma once

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "memory.hpp"

namespace sparse {

template <typename Real>
struct Row {
  Span<const int> columns;
  Span<const Real> values;

  __device__ int size() const { return columns.size(); }

  __device__ Real at(int column) const {
    for (int i = 0; i < size(); ++i) {
      if (columns[i] == column) return values[i];
    }
    return Real(0);
  }

  __device__ Real times(Span<const Real> vector) const {
    Real total = 0;
    for (int i = 0; i < size(); ++i) total += values[i] * vector[columns[i]];
    return total;
  }
};

template <typename Real>
struct MatrixView {
  Span<const int> starts;
  Span<const int> columns;
  Span<const Real> values;

  __host__ __device__ int rows() const { return starts.size() - 1; }

  __device__ Row<Real> row(int index) const {
    int from = starts[index], to = starts[index + 1];
    return {columns.slice(from, to), values.slice(from, to)};
  }
};

template <typename Real>
struct Matrix {
  Array<int> starts;
  Array<int> columns;
  Array<Real> values;

  int rows() const { return starts.size() - 1; }
  MatrixView<Real> view() const { return {starts.view(), columns.view(), values.view()}; }
};

template <typename Real>
class Assembler {
 public:
  explicit Assembler(int rows) : rows_(rows) {}

  void add(int row, int column, Real value) { entries_[{row, column}] += value; }

  void connect(int one, int other, Real conductance) {
    add(one, one, conductance);
    add(other, other, conductance);
    add(one, other, -conductance);
    add(other, one, -conductance);
  }

  Matrix<Real> finish() const {
    std::vector<int> starts(rows_ + 1), columns;
    std::vector<Real> values;
    for (const auto& [place, value] : entries_) {
      ++starts[place.first + 1];
      columns.push_back(place.second);
      values.push_back(value);
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    return {Array<int>(starts), Array<int>(columns), Array<Real>(values)};
  }

 private:
  int rows_;
  std::map<std::pair<int, int>, Real> entries_;
};

template <typename Real>
__global__ void multiply(MatrixView<Real> matrix, Span<const Real> in, Span<Real> out) {
  int index = global_thread();
  if (index < matrix.rows()) out[index] = matrix.row(index).times(in);
}

}  // namespace sparse
