// Diagonal preconditioners, which differ in what they take a row's weight to be.
#pragma once

#include "matrix.hpp"
#include "vectors.hpp"

namespace sparse {
namespace weights {

struct Diagonal {
  template <typename Real>
  __device__ Real operator()(Row<Real> row, int index) const {
    return row.at(index);
  }
};

struct AbsoluteSum {
  template <typename Real>
  __device__ Real operator()(Row<Real> row, int) const {
    Real total = 0;
    for (Real value : row.values) total += fabs(value);
    return total;
  }
};

// The diagonal, plus a share of the row's median coupling, which one stiff link cannot skew.
struct MedianShifted {
  float share;

  template <typename Real>
  __device__ static void insert(Real* sorted, int count, Real value) {
    int place = count;
    for (; place > 0 && sorted[place - 1] > value; --place) sorted[place] = sorted[place - 1];
    sorted[place] = value;
  }

  template <typename Real>
  __device__ Real operator()(Row<Real> row, int index) const {
    Real* sorted = static_cast<Real*>(__builtin_alloca(row.size() * sizeof(Real)));
    int count = 0;
    for (int i = 0; i < row.size(); ++i) {
      if (row.columns[i] != index) insert(sorted, count++, fabs(row.values[i]));
    }
    return row.at(index) + (count ? share * sorted[count / 2] : Real(0));
  }
};

}  // namespace weights

template <typename Real, typename Weight>
__global__ void invert_weights(MatrixView<Real> matrix, Weight weight, Span<Real> inverses) {
  int index = global_thread();
  if (index >= matrix.rows()) return;
  Real value = weight(matrix.row(index), index);
  inverses[index] = value != 0 ? 1 / value : Real(1);
}

template <typename Real>
class Preconditioner {
 public:
  template <typename Weight>
  Preconditioner(const Matrix<Real>& matrix, Weight weight) : inverses_(matrix.rows()) {
    hipLaunchKernelGGL((invert_weights<Real, Weight>), blocks_for(matrix.rows()), kBlock, 0, 0,
                       matrix.view(), weight, inverses_.span());
    SPARSE_REQUIRE(hipGetLastError());
  }

  void apply(const Array<Real>& in, Array<Real>& out) const {
    kernels::scale_each<Real>
        <<<blocks_for(in.size()), kBlock>>>(inverses_.view(), in.view(), out.span());
  }

 private:
  Array<Real> inverses_;
};

}  // namespace sparse
