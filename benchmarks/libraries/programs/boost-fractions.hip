// Finds which of two moving edges a ray meets first, in exact arithmetic.
#include <hip/hip_runtime.h>

#include <boost/rational.hpp>

#include <vector>

namespace geometry {

using Exact = boost::rational<__int128>;

struct Crossing {
  Exact time;
  int edge;
};

__global__ void earlier(const Crossing *first, const Crossing *second, int *edges, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) edges[i] = second[i].time < first[i].time ? second[i].edge : first[i].edge;
}

std::vector<Crossing> crossings(const std::vector<long long> &gaps, long long speed) {
  std::vector<Crossing> all;
  for (long long gap : gaps) all.push_back({Exact(gap, speed) + Exact(1, 2), int(all.size())});
  return all;
}

void firstHits(const Crossing *first, const Crossing *second, int *edges, int count) {
  earlier<<<(count + 63) / 64, 64>>>(first, second, edges, count);
}

} // namespace geometry
