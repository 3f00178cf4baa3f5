// Prefix products in a prime field: the first half of a batched inversion.
#include <hip/hip_runtime.h>

#include <iostream> // rocPRIM 5.3 uses it without including it.

#include <rocprim/device/device_scan.hpp>

#include <cstdint>

namespace field {

using Element = std::uint64_t;

struct Multiply {
  Element prime;
  __host__ __device__ Element operator()(Element a, Element b) const {
    return static_cast<unsigned __int128>(a) * b % prime;
  }
};

hipError_t prefixProducts(const Element *in, Element *out, std::size_t count, Element prime) {
  std::size_t bytes = 0;
  void *scratch = nullptr;
  hipError_t status = rocprim::inclusive_scan(scratch, bytes, in, out, count, Multiply{prime});
  if (status == hipSuccess) status = hipMalloc(&scratch, bytes);
  if (status == hipSuccess) status = rocprim::inclusive_scan(scratch, bytes, in, out, count, Multiply{prime});
  (void)hipFree(scratch);
  return status;
}

} // namespace field
