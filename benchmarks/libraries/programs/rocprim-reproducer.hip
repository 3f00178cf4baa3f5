// Splits a payout among shareholders, exactly, in proportion to their stakes.
#include <hip/hip_runtime.h>

#include <rocprim/block/block_load_func.hpp>
#include <rocprim/block/block_scan.hpp>
#include <rocprim/block/block_store_func.hpp>

using Cents = long long;
constexpr unsigned kThreads = 256, kItems = 4;

__device__ Cents share(Cents payout, Cents stake, Cents total) {
  return static_cast<__int128>(payout) * stake / total;
}

__global__ void __launch_bounds__(kThreads) distribute(Cents *stakes, Cents payout, Cents *paid) {
  using Scan = rocprim::block_scan<Cents, kThreads>;
  __shared__ Scan::storage_type storage;
  Cents mine[kItems], upTo[kItems], total;
  rocprim::block_load_direct_blocked(threadIdx.x, stakes, mine);
  Scan().inclusive_scan(mine, upTo, total, storage, rocprim::plus<Cents>());
  for (unsigned i = 0; i < kItems; ++i)
    mine[i] = share(payout, upTo[i], total) - share(payout, upTo[i] - mine[i], total);
  rocprim::block_store_direct_blocked(threadIdx.x, paid, mine);
}
