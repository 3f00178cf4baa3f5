// Transposes a matrix through a padded tile of shared memory.
#include <cute/tensor.hpp>

using namespace cute;
using Block = Shape<_32, _32>;
constexpr int kLanes = 32, kWarps = 8;
using Threads = Layout<Shape<Int<kLanes>, Int<kWarps>>>;

template <class Source, class Target>
__global__ void __launch_bounds__([] { return kLanes * kWarps; }())
    transposeTiles(Source source, Target target) {
  using Padded = Layout<Block, Stride<_1, Int<33>>>;
  using Turned = Layout<Block, Stride<Int<33>, _1>>;
  __shared__ typename Target::value_type storage[cosize_v<Padded>];
  Tensor from = local_tile(source, Block{}, make_coord(blockIdx.x, blockIdx.y));
  Tensor to = local_tile(target, Block{}, make_coord(blockIdx.y, blockIdx.x));
  Tensor staged = make_tensor(make_smem_ptr(storage), Padded{});
  Tensor turned = make_tensor(make_smem_ptr(storage), Turned{});
  copy(local_partition(from, Threads{}, threadIdx.x), local_partition(staged, Threads{}, threadIdx.x));
  __syncthreads();
  copy(local_partition(turned, Threads{}, threadIdx.x), local_partition(to, Threads{}, threadIdx.x));
}

void transpose(const float *in, float *out, int rows, int columns) {
  Tensor source = make_tensor(make_gmem_ptr(in), make_shape(rows, columns));
  Tensor target = make_tensor(make_gmem_ptr(out), make_shape(columns, rows));
  transposeTiles<<<dim3(rows / 32, columns / 32), kLanes * kWarps>>>(source, target);
}
