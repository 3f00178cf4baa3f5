// Softmax over rows that fit one block's registers.
#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_store.cuh>

template <class T, int Threads, int Items> struct RowSoftmax {
  using Load = cub::BlockLoad<T, Threads, Items, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Store = cub::BlockStore<T, Threads, Items, cub::BLOCK_STORE_WARP_TRANSPOSE>;
  using Reduce = cub::BlockReduce<T, Threads>;

  struct Storage {
    typename Load::TempStorage load;
    typename Store::TempStorage store;
    typename Reduce::TempStorage reduce;
    T shared;
  };

  static __device__ T broadcast(Storage &storage, T value) {
    if (threadIdx.x == 0) storage.shared = value;
    __syncthreads();
    value = storage.shared;
    __syncthreads();
    return value;
  }

  static __device__ void run(Storage &storage, T *row, int columns) {
    T items[Items];
    Load(storage.load).Load(row, items, columns, T(-1e30));
    T top = broadcast(storage, Reduce(storage.reduce).Reduce(items, cub::Max()));
    for (T &item : items) item = exp(item - top);
    T total = broadcast(storage, Reduce(storage.reduce).Sum(items));
    for (T &item : items) item /= total;
    Store(storage.store).Store(row, items, columns);
  }
};

template <class Algorithm> __global__ void eachRow(float *matrix, int columns) {
  __shared__ typename Algorithm::Storage storage;
  Algorithm::run(storage, matrix + size_t(blockIdx.x) * columns, columns);
}

void softmax(float *matrix, int rows, int columns) {
  eachRow<RowSoftmax<float, 128, 8>><<<rows, 128>>>(matrix, columns);
}
