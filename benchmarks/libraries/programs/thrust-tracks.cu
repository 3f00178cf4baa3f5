// Drops repeated detector hits, and turns the rest so that the latest comes first.
#include <thrust/device_ptr.h>
#include <thrust/reverse.h>
#include <thrust/unique.h>

#include <cstddef>

namespace detector {

class Channel {
public:
  __host__ __device__ Channel() : module_(0), strip_(0) {}
  __host__ __device__ int module() const { return module_; }

private:
  int module_;
  unsigned char strip_;
};

struct Hit {
  [[no_unique_address]] Channel channel;
  unsigned char charge;
};

struct SameModule {
  __device__ bool operator()(const Hit &a, const Hit &b) const {
    return a.channel.module() == b.channel.module();
  }
};

std::size_t seedTracks(Hit *hits, std::size_t count) {
  thrust::device_ptr<Hit> first(hits);
  auto last = thrust::unique(first, first + count, SameModule());
  thrust::reverse(first, last);
  return last - first;
}

} // namespace detector
