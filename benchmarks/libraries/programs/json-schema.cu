// Reads a camera's calibration, with field rules that the host and the device share.
#include <nlohmann/json.hpp>

#include <string>
#include <vector>

template <class Predicate> struct Rule {
  Predicate accepts;
  constexpr Rule(Predicate given) : accepts(given) {}
};

template <class... Rules> struct Schema {
  static constexpr int size = sizeof...(Rules);
  constexpr Schema(Rules...) {}
};

struct Lens {
  float focal;
  std::vector<float> distortion;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Lens, focal, distortion)

  static __host__ __device__ constexpr auto schema() {
    return Schema(Rule([](auto focal) { return focal > 0; }));
  }
};

template <class Model> __global__ void project(float2 *points, float focal, int *checked) {
  constexpr auto schema = Model::schema();
  points[threadIdx.x].x *= focal;
  points[threadIdx.x].y *= focal;
  *checked = schema.size;
}

std::string calibrate(const std::string &text, float2 *points, int *checked) {
  auto document = nlohmann::json::parse(text);
  auto lens = document.at("/camera/lens"_json_pointer).get<Lens>();
  project<Lens><<<1, 64>>>(points, lens.focal, checked);
  return nlohmann::json{{"used", lens}, {"points", 64}}.dump();
}
