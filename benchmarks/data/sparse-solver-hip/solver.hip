// Steady heat flow through a plate of patchy conductivity, under each preconditioner.
#include <chrono>
#include <iomanip>
#include <iostream>
#include <random>
#include <string>
#include <string_view>

#include "sparse/conjugate_gradients.hpp"

namespace {

using Real = double;

struct Plate {
  int side = 256;
  double contrast = 3;
  double leak = 1e-3;
  bool verbose = false;

  int cells() const { return side * side; }
  int cell(int x, int y) const { return y * side + x; }
};

Plate parse(int argc, char** argv) {
  Plate plate;
  for (int i = 1; i < argc; ++i) {
    std::string_view word = argv[i];
    if (word == "--verbose") {
      plate.verbose = true;
    } else if (word == "--side" && i + 1 < argc) {
      plate.side = std::stoi(argv[++i]);
    } else if (word == "--contrast" && i + 1 < argc) {
      plate.contrast = std::stod(argv[++i]);
    } else {
      throw std::invalid_argument("unknown option " + std::string(word));
    }
  }
  return plate;
}

sparse::Matrix<Real> conductances(const Plate& plate) {
  std::mt19937 random(5);
  std::lognormal_distribution<Real> link(0, plate.contrast);
  sparse::Assembler<Real> assembler(plate.cells());
  for (int y = 0; y < plate.side; ++y) {
    for (int x = 0; x < plate.side; ++x) {
      int here = plate.cell(x, y);
      assembler.add(here, here, plate.leak);
      if (x + 1 < plate.side) assembler.connect(here, plate.cell(x + 1, y), link(random));
      if (y + 1 < plate.side) assembler.connect(here, plate.cell(x, y + 1), link(random));
    }
  }
  return assembler.finish();
}

__global__ void heat_spot(sparse::Span<Real> sources, int side, float radius) {
  int index = sparse::global_thread();
  if (index >= sources.size()) return;
  float dx = index % side - 0.3f * side;
  float dy = index / side - 0.6f * side;
  sources[index] = expf(-(dx * dx + dy * dy) / (radius * radius));
}

__global__ void count_hot(sparse::Span<const Real> heat, Real limit, sparse::Span<int> count) {
  int index = sparse::global_thread();
  unsigned long long votes = __ballot(index < heat.size() && heat[index] > limit);
  if (threadIdx.x % warpSize == 0) atomicAdd(count.begin(), __popcll(votes));
}

class Experiment {
 public:
  explicit Experiment(const Plate& plate)
      : plate_(plate), matrix_(conductances(plate)), sources_(plate.cells()) {
    heat_spot<<<sparse::blocks_for(plate.cells()), sparse::kBlock>>>(sources_.span(), plate.side,
                                                                     plate.side / 20.0f);
  }

  template <typename Weight>
  void run(const std::string& name, Weight weight) {
    auto started = std::chrono::steady_clock::now();
    sparse::Preconditioner<Real> preconditioner(matrix_, weight);
    sparse::Array<Real> heat(plate_.cells());
    auto convergence = sparse::ConjugateGradients<Real>(matrix_, preconditioner)
                           .solve(sources_, heat, stopping());
    std::chrono::duration<double, std::milli> spent = std::chrono::steady_clock::now() - started;
    std::cout << std::left << std::setw(16) << name;
    if (!convergence) {
      std::cout << "did not converge\n";
      return;
    }
    std::cout << convergence->steps << " steps, " << spent.count() << " ms, " << hot_cells(heat)
              << " hot cells\n";
  }

 private:
  sparse::Stopping stopping() const {
    sparse::Stopping rule;
    if (plate_.verbose) {
      rule.on_step = [](int step, double residual) {
        if (step % 100 == 0) std::clog << "  " << step << ": " << residual << '\n';
      };
    }
    return rule;
  }

  int hot_cells(const sparse::Array<Real>& heat) const {
    std::vector<Real> host = heat.fetch();
    Real limit = 0.9 * *std::max_element(host.begin(), host.end());
    sparse::Array<int> count(1);
    count_hot<<<sparse::blocks_for(heat.size()), sparse::kBlock>>>(heat.view(), limit, count.span());
    return count.fetch().front();
  }

  Plate plate_;
  sparse::Matrix<Real> matrix_;
  sparse::Array<Real> sources_;
};

}  // namespace

int main(int argc, char** argv) {
  try {
    Experiment experiment(parse(argc, argv));
    experiment.run("diagonal", sparse::weights::Diagonal{});
    experiment.run("absolute sum", sparse::weights::AbsoluteSum{});
    experiment.run("median shifted", sparse::weights::MedianShifted{0.25f});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
