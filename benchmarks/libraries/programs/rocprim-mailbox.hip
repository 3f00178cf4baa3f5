// Counts the unread messages in mailboxes that the host writes while the device runs.
#include <hip/hip_runtime.h>

#include <iostream> // rocPRIM 5.3 uses it without including it.

#include <rocprim/device/device_reduce.hpp>
#include <rocprim/iterator/counting_iterator.hpp>
#include <rocprim/iterator/transform_iterator.hpp>

namespace mail {

struct Box {
  unsigned written, read;
};

template <class T> __host__ __device__ T loadFresh(const T *address) {
#ifdef __HIP_DEVICE_COMPILE__
  __builtin_amdgcn_buffer_wbinvl1();
#endif
  return *address;
}

struct Unread {
  const Box *boxes;
  __host__ __device__ unsigned operator()(unsigned index) const {
    Box box = loadFresh(boxes + index);
    return box.written - box.read;
  }
};

hipError_t backlog(const Box *boxes, unsigned count, void *scratch, size_t &bytes, unsigned *total) {
  auto unread = rocprim::make_transform_iterator(rocprim::make_counting_iterator(0u), Unread{boxes});
  return rocprim::reduce(scratch, bytes, unread, total, count, rocprim::plus<unsigned>());
}

} // namespace mail
