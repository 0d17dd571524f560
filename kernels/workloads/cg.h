// Solves a banded system by conjugate gradients. The host tests convergence.

#ifndef UMGUARD_KERNELS_WORKLOADS_CG_H
#define UMGUARD_KERNELS_WORKLOADS_CG_H

#include "Workload.h"

#include <cmath>

/// A multiple of `BlockSize`.
const int Rows = sized(1 << 21, 1 << 15);
/// The nearer to 2, the more iterations.
const double Diagonal = sized(2.0001, 100.0);
constexpr double Tolerance = 1e-8;

/// Adds the terms of a whole block to `Sum`.
__device__ void accumulate(double *Sum, double Term) {
  for (int Distance = 16; Distance > 0; Distance /= 2)
    Term += __shfl_down_sync(~0U, Term, Distance);
  __shared__ double OfWarp[BlockSize / 32];
  if (threadIdx.x % 32 == 0)
    OfWarp[threadIdx.x / 32] = Term;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int Warp = 1; Warp < BlockSize / 32; ++Warp)
      Term += OfWarp[Warp];
    atomicAdd(Sum, Term);
  }
}

/// Q = AP, where A has `Band` on its diagonal and -1 beside it.
__global__ void multiply(double *Q, const double *Band, const double *P,
                         double *PDotQ, int Size) {
  const int I = blockIdx.x * blockDim.x + threadIdx.x;
  Q[I] =
      Band[I] * P[I] - (I > 0 ? P[I - 1] : 0) - (I + 1 < Size ? P[I + 1] : 0);
  accumulate(PDotQ, P[I] * Q[I]);
}

__global__ void descend(double *X, double *R, const double *P, const double *Q,
                        double Alpha, double *RDotR) {
  const int I = blockIdx.x * blockDim.x + threadIdx.x;
  X[I] += Alpha * P[I];
  R[I] -= Alpha * Q[I];
  accumulate(RDotR, R[I] * R[I]);
}

__global__ void turn(double *P, const double *R, double Beta) {
  const int I = blockIdx.x * blockDim.x + threadIdx.x;
  P[I] = R[I] + Beta * P[I];
}

inline double rightHandSide(int Row) { return Row % 251 - 125.0 + Row % 2; }

/// Starts from X = 0, and returns the squared residual.
inline double setUp(double *Band, double *X, double *R, double *P) {
  double Squared = 0;
  for (int I = 0; I < Rows; ++I) {
    Band[I] = Diagonal;
    X[I] = 0;
    R[I] = P[I] = rightHandSide(I);
    Squared += rightHandSide(I) * rightHandSide(I);
  }
  return Squared;
}

/// The order of the sums varies, so the result is a count and not a checksum.
inline int rowsSolved(const double *X) {
  int Solved = 0;
  for (int I = 1; I + 1 < Rows; ++I)
    Solved += std::fabs(Diagonal * X[I] - X[I - 1] - X[I + 1] -
                        rightHandSide(I)) < 1e-3;
  return Solved;
}

#endif
