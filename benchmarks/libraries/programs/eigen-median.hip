// Moves each vertex of a mesh to the median of its neighbours, axis by axis.
#include <hip/hip_runtime.h>

#include <Eigen/Core>

struct NeighbourMedian {
  const Eigen::Vector3f *points;
  const int *neighbours;
  int count;

  __device__ float operator()(Eigen::Index axis) const {
    float *sorted = static_cast<float *>(__builtin_alloca(count * sizeof(float)));
    for (int i = 0; i < count; ++i) {
      float value = points[neighbours[i]](axis);
      int place = i;
      for (; place > 0 && sorted[place - 1] > value; --place) sorted[place] = sorted[place - 1];
      sorted[place] = value;
    }
    return sorted[count / 2];
  }
};

__global__ void denoise(const Eigen::Vector3f *points, const int *starts, const int *neighbours,
                        Eigen::Vector3f *out, float strength) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  NeighbourMedian median{points, neighbours + starts[i], starts[i + 1] - starts[i]};
  out[i] = (1 - strength) * points[i] + strength * Eigen::Vector3f::NullaryExpr(median);
}

void smoothMesh(const Eigen::Vector3f *points, const int *starts, const int *neighbours,
                Eigen::Vector3f *out, int vertices) {
  denoise<<<vertices / 64, 64>>>(points, starts, neighbours, out, 0.5f);
}
