// Device arrays with standard-library manners.
#pragma once

#include <hip/hip_runtime.h>

#include <memory>
#include <system_error>
#include <vector>

namespace sparse {

class HipCategory : public std::error_category {
 public:
  const char* name() const noexcept override { return "hip"; }
  std::string message(int code) const override {
    return hipGetErrorString(static_cast<hipError_t>(code));
  }
};

inline void require(hipError_t status, const char* what) {
  static const HipCategory category;
  if (status != hipSuccess) throw std::system_error(status, category, what);
}

#define SPARSE_REQUIRE(call) ::sparse::require(call, #call)

template <typename T>
struct Span {
  T* first = nullptr;
  int length = 0;

  __host__ __device__ T& operator[](int index) const { return first[index]; }
  __host__ __device__ T* begin() const { return first; }
  __host__ __device__ T* end() const { return first + length; }
  __host__ __device__ int size() const { return length; }
  __host__ __device__ Span slice(int from, int to) const { return {first + from, to - from}; }
  __host__ __device__ operator Span<const T>() const { return {first, length}; }
};

template <typename T>
class Array {
  struct Release {
    void operator()(T* pointer) const { static_cast<void>(hipFree(pointer)); }
  };

 public:
  explicit Array(int length) : length_(length) {
    T* pointer = nullptr;
    SPARSE_REQUIRE(hipMalloc(&pointer, bytes()));
    memory_.reset(pointer);
    SPARSE_REQUIRE(hipMemset(pointer, 0, bytes()));
  }

  explicit Array(const std::vector<T>& host) : Array(static_cast<int>(host.size())) {
    SPARSE_REQUIRE(hipMemcpy(memory_.get(), host.data(), bytes(), hipMemcpyHostToDevice));
  }

  void assign(const Array& other) {
    SPARSE_REQUIRE(hipMemcpy(memory_.get(), other.memory_.get(), bytes(), hipMemcpyDeviceToDevice));
  }

  std::vector<T> fetch() const {
    std::vector<T> host(length_);
    SPARSE_REQUIRE(hipMemcpy(host.data(), memory_.get(), bytes(), hipMemcpyDeviceToHost));
    return host;
  }

  Span<T> span() { return {memory_.get(), length_}; }
  Span<const T> view() const { return {memory_.get(), length_}; }
  int size() const { return length_; }

 private:
  size_t bytes() const { return sizeof(T) * length_; }

  std::unique_ptr<T, Release> memory_;
  int length_;
};

constexpr int kBlock = 256;

inline int blocks_for(int threads) { return (threads + kBlock - 1) / kBlock; }

__device__ inline int global_thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

}  // namespace sparse
