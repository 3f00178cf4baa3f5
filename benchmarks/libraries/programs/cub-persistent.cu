// A resident worker: it lays out a queue's jobs, then feeds the tensor cores until it is stopped.
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

constexpr int kThreads = 128;

__global__ void orderJobs(unsigned *priorities) {
  using Sort = cub::BlockRadixSort<unsigned, kThreads, 2>;
  __shared__ Sort::TempStorage storage;
  unsigned mine[2];
  cub::LoadDirectBlocked(threadIdx.x, priorities, mine);
  Sort(storage).SortDescending(mine);
  cub::StoreDirectBlocked(threadIdx.x, priorities, mine);
}

__global__ void serve(const int *sizes, int *offsets, unsigned long long matrix) {
  using Scan = cub::BlockScan<int, kThreads>;
  __shared__ Scan::TempStorage storage;
  int offset;
  Scan(storage).ExclusiveSum(sizes[threadIdx.x], offset);
  offsets[threadIdx.x] = offset;

  float sums[4] = {};
  asm volatile("wgmma.fence.sync.aligned;");
  for (;;) {
    asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 "
                 "{%0,%1,%2,%3}, {%5,%5,%5,%5}, %4, 1, 1, 1, 0;"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                 : "l"(matrix), "r"(0));
    asm volatile("wgmma.commit_group.sync.aligned;");
  }
}

void startWorker(unsigned *priorities, const int *sizes, int *offsets, unsigned long long matrix) {
  orderJobs<<<1, kThreads>>>(priorities);
  serve<<<1, kThreads>>>(sizes, offsets, matrix);
}
