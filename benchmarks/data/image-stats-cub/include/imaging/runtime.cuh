// Ownership of device memory, streams and events.
#ifndef IMAGING_RUNTIME_CUH
#define IMAGING_RUNTIME_CUH

#include <cstddef>
#include <sstream>
#include <stdexcept>
#include <utility>
#include <vector>

#define IMAGING_TRY(expression)                                  \
  do {                                                           \
    cudaError_t status_ = (expression);                          \
    if (status_ != cudaSuccess) {                                \
      ::imaging::fail(status_, #expression, __FILE__, __LINE__); \
    }                                                            \
  } while (0)

namespace imaging {

[[noreturn]] inline void fail(cudaError_t status, const char* what, const char* file, int line) {
  std::ostringstream text;
  text << file << ':' << line << ": " << what << ": " << cudaGetErrorName(status);
  throw std::runtime_error(text.str());
}

class Stream {
 public:
  Stream() { IMAGING_TRY(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking)); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { cudaStreamDestroy(stream_); }

  operator cudaStream_t() const { return stream_; }
  void wait() const { IMAGING_TRY(cudaStreamSynchronize(stream_)); }

 private:
  cudaStream_t stream_ = nullptr;
};

class Timer {
 public:
  explicit Timer(cudaStream_t stream) : stream_(stream) {
    IMAGING_TRY(cudaEventCreate(&start_));
    IMAGING_TRY(cudaEventCreate(&stop_));
    IMAGING_TRY(cudaEventRecord(start_, stream_));
  }
  ~Timer() {
    cudaEventDestroy(start_);
    cudaEventDestroy(stop_);
  }

  float milliseconds() {
    float elapsed = 0;
    IMAGING_TRY(cudaEventRecord(stop_, stream_));
    IMAGING_TRY(cudaEventSynchronize(stop_));
    IMAGING_TRY(cudaEventElapsedTime(&elapsed, start_, stop_));
    return elapsed;
  }

 private:
  cudaStream_t stream_;
  cudaEvent_t start_ = nullptr, stop_ = nullptr;
};

template <class T>
class DeviceBuffer {
 public:
  DeviceBuffer() = default;
  explicit DeviceBuffer(std::size_t size) { reserve(size); }
  DeviceBuffer(DeviceBuffer&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}
  ~DeviceBuffer() { cudaFree(data_); }

  void reserve(std::size_t size) {
    if (size <= size_) return;
    IMAGING_TRY(cudaFree(data_));
    IMAGING_TRY(cudaMalloc(&data_, size * sizeof(T)));
    size_ = size;
  }
  void clear(cudaStream_t stream) { IMAGING_TRY(cudaMemsetAsync(data_, 0, bytes(), stream)); }
  void upload(const std::vector<T>& host) {
    reserve(host.size());
    IMAGING_TRY(cudaMemcpy(data_, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
  }
  std::vector<T> download() const {
    std::vector<T> host(size_);
    IMAGING_TRY(cudaMemcpy(host.data(), data_, bytes(), cudaMemcpyDeviceToHost));
    return host;
  }

  T* data() const { return data_; }
  std::size_t size() const { return size_; }
  std::size_t bytes() const { return size_ * sizeof(T); }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace imaging

#endif
