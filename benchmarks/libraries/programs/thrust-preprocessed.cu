// Adds up the postage of a batch of parcels.
#include <thrust/device_ptr.h>
#include <thrust/functional.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/transform_reduce.h>

namespace post {

struct Zone {
  int kilometres;
  bool abroad;
  __host__ __device__ explicit Zone(int distance) : kilometres(distance), abroad(distance > 900) {}
};

struct Tariff {
  [[no_unique_address]] Zone zone;
  bool bulky;
  __host__ __device__ float price(float kilograms) const {
    return (zone.abroad ? 9.0f : 3.5f) + kilograms * (bulky ? 1.2f : 0.8f) + zone.kilometres * 0.002f;
  }
};

struct Postage {
  __host__ __device__ float operator()(const thrust::tuple<float, int> &parcel) const {
    float kilograms = thrust::get<0>(parcel);
    return Tariff{Zone(thrust::get<1>(parcel)), kilograms > 20}.price(kilograms);
  }
};

float totalPostage(thrust::device_ptr<float> weights, thrust::device_ptr<int> distances, int count) {
  auto parcels = thrust::make_zip_iterator(thrust::make_tuple(weights, distances));
  return thrust::transform_reduce(parcels, parcels + count, Postage(), 0.0f, thrust::plus<float>());
}

} // namespace post
