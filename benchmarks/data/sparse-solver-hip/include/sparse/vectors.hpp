// Dense vector operations.
#pragma once

#include <cmath>
#include <numeric>

#include "memory.hpp"

namespace sparse {
namespace kernels {

template <typename Real>
__device__ Real block_total(Real value) {
  __shared__ Real partial[kBlock];
  partial[threadIdx.x] = value;
  for (int reach = kBlock / 2; reach > 0; reach /= 2) {
    __syncthreads();
    if (threadIdx.x < reach) partial[threadIdx.x] += partial[threadIdx.x + reach];
  }
  return partial[0];
}

template <typename Real>
__global__ void dot(Span<const Real> left, Span<const Real> right, Span<Real> totals) {
  int index = global_thread();
  Real total = block_total(index < left.size() ? left[index] * right[index] : Real(0));
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
}

template <typename Real>
__global__ void blend(Real keep, Span<Real> into, Real add, Span<const Real> from) {
  int index = global_thread();
  if (index < into.size()) into[index] = keep * into[index] + add * from[index];
}

template <typename Real>
__global__ void scale_each(Span<const Real> factors, Span<const Real> in, Span<Real> out) {
  int index = global_thread();
  if (index < out.size()) out[index] = factors[index] * in[index];
}

}  // namespace kernels

template <typename Real>
Real dot(const Array<Real>& left, const Array<Real>& right) {
  Array<Real> totals(blocks_for(left.size()));
  kernels::dot<Real><<<totals.size(), kBlock>>>(left.view(), right.view(), totals.span());
  std::vector<Real> host = totals.fetch();
  return std::accumulate(host.begin(), host.end(), Real(0));
}

template <typename Real>
Real norm(const Array<Real>& vector) {
  return std::sqrt(dot(vector, vector));
}

// into = keep * into + add * from
template <typename Real>
void blend(Real keep, Array<Real>& into, Real add, const Array<Real>& from) {
  kernels::blend<Real><<<blocks_for(into.size()), kBlock>>>(keep, into.span(), add, from.view());
}

}  // namespace sparse
