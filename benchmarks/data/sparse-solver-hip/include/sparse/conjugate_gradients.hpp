// Preconditioned conjugate gradients, for symmetric positive definite systems.
#pragma once

#include <functional>
#include <optional>

#include "preconditioners.hpp"

namespace sparse {

struct Stopping {
  double tolerance = 1e-8;
  int most_steps = 2000;
  std::function<void(int step, double residual)> on_step;
};

struct Convergence {
  int steps;
  double residual;
};

template <typename Real>
class ConjugateGradients {
 public:
  ConjugateGradients(const Matrix<Real>& matrix, const Preconditioner<Real>& preconditioner)
      : matrix_(matrix), preconditioner_(preconditioner), residual_(matrix.rows()),
        smoothed_(matrix.rows()), direction_(matrix.rows()), product_(matrix.rows()) {}

  // Empty if it did not converge.
  std::optional<Convergence> solve(const Array<Real>& sources, Array<Real>& solution,
                                   const Stopping& stopping) {
    start(sources, solution);
    const Real scale = norm(sources);
    for (int step = 1; step <= stopping.most_steps; ++step) {
      advance(solution);
      double residual = norm(residual_) / scale;
      if (stopping.on_step) stopping.on_step(step, residual);
      if (residual < stopping.tolerance) return Convergence{step, residual};
      turn();
    }
    return std::nullopt;
  }

 private:
  void apply_matrix(const Array<Real>& vector) {
    multiply<Real>
        <<<blocks_for(matrix_.rows()), kBlock>>>(matrix_.view(), vector.view(), product_.span());
  }

  void start(const Array<Real>& sources, const Array<Real>& guess) {
    apply_matrix(guess);
    residual_.assign(sources);
    blend<Real>(1, residual_, -1, product_);
    preconditioner_.apply(residual_, smoothed_);
    direction_.assign(smoothed_);
    alignment_ = dot(residual_, smoothed_);
  }

  void advance(Array<Real>& solution) {
    apply_matrix(direction_);
    Real length = alignment_ / dot(direction_, product_);
    blend<Real>(1, solution, length, direction_);
    blend<Real>(1, residual_, -length, product_);
  }

  void turn() {
    preconditioner_.apply(residual_, smoothed_);
    Real before = std::exchange(alignment_, dot(residual_, smoothed_));
    blend<Real>(alignment_ / before, direction_, 1, smoothed_);
  }

  const Matrix<Real>& matrix_;
  const Preconditioner<Real>& preconditioner_;
  Array<Real> residual_, smoothed_, direction_, product_;
  Real alignment_ = 0;
};

}  // namespace sparse
