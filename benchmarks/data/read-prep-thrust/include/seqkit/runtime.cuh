// Error handling, launch geometry and timing shared by all seqkit stages.
#pragma once

#include <cuda_runtime.h>
#include <thrust/device_vector.h>

#include <cstddef>
#include <new>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#define SEQKIT_HD __host__ __device__ inline

#define SEQKIT_CUDA(call)                                           \
  do {                                                              \
    const cudaError_t status_ = (call);                             \
    if (status_ != cudaSuccess)                                     \
      throw ::seqkit::CudaError(status_, #call, __FILE__, __LINE__); \
  } while (0)

#define SEQKIT_GRID_LOOP(i, n)                                     \
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n);     \
       i += blockDim.x * gridDim.x)

namespace seqkit {

inline constexpr int kBlockThreads = 128;
inline constexpr int kMaxBlocks = 4096;

class CudaError : public std::runtime_error {
 public:
  CudaError(cudaError_t status, const char* call, const char* file, int line)
      : std::runtime_error(std::string(file) + ":" + std::to_string(line) + ": " +
                           call + ": " + cudaGetErrorString(status)) {}
};

/// Blocks for a grid-stride loop over `items`; never zero.
inline int blocks_for(int items) {
  const int wanted = (items + kBlockThreads - 1) / kBlockThreads;
  if (wanted < 1) return 1;
  return wanted < kMaxBlocks ? wanted : kMaxBlocks;
}

template <class T>
T* raw(thrust::device_vector<T>& v) {
  return thrust::raw_pointer_cast(v.data());
}

template <class T>
const T* raw(const thrust::device_vector<T>& v) {
  return thrust::raw_pointer_cast(v.data());
}

/// Size of an object, rounded up to whole storage units.
template <int Bytes>
struct Footprint {
  template <class Unit>
  static constexpr auto in() {
    return (Bytes + sizeof(Unit) - 1) / sizeof(Unit);
  }
};

/// A progress callback, held without a heap allocation.
class ProgressHook {
 public:
  template <class F>
  explicit ProgressHook(F f) : storage_{} {
    static_assert(std::is_trivially_copyable_v<F> && alignof(F) <= alignof(void*));
    if (Footprint<sizeof(F)>::template in<void*>() > capacity()) {
      throw std::length_error("progress callback captures too much");
    }
    ::new (static_cast<void*>(storage_)) F(f);
    call_ = [](const void* self, unsigned long long reads) {
      (*static_cast<const F*>(self))(reads);
    };
  }

  void operator()(unsigned long long reads) const { call_(storage_, reads); }

 private:
  static constexpr std::size_t kWords = 8;

  /// Words on offer: those of a bare closure, and a few captured references.
  static std::size_t capacity() {
    const std::size_t bare = Footprint<sizeof([] {})>::in<void*>();
    return bare + 3 < kWords ? bare + 3 : kWords;
  }

  void* storage_[kWords];
  void (*call_)(const void*, unsigned long long) = nullptr;
};

/// Records how long each named stage spent on the default stream.
class StageClock {
 public:
  StageClock() {
    SEQKIT_CUDA(cudaEventCreate(&start_));
    SEQKIT_CUDA(cudaEventCreate(&stop_));
  }
  ~StageClock() {
    cudaEventDestroy(start_);
    cudaEventDestroy(stop_);
  }
  StageClock(const StageClock&) = delete;
  StageClock& operator=(const StageClock&) = delete;

  template <class Stage>
  auto measure(std::string name, Stage&& stage) {
    SEQKIT_CUDA(cudaEventRecord(start_));
    auto result = std::forward<Stage>(stage)();
    SEQKIT_CUDA(cudaEventRecord(stop_));
    SEQKIT_CUDA(cudaEventSynchronize(stop_));
    float ms = 0.0f;
    SEQKIT_CUDA(cudaEventElapsedTime(&ms, start_, stop_));
    laps_.emplace_back(std::move(name), ms);
    return result;
  }

  const auto& laps() const { return laps_; }

 private:
  cudaEvent_t start_{};
  cudaEvent_t stop_{};
  std::vector<std::pair<std::string, float>> laps_;
};

}  // namespace seqkit
