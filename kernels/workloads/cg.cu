#include "cg.h"

int main() {
  const Stopwatch Timer;
  double *Band, *X, *R, *P, *Q, *Dot;
  CHECK(cudaMallocManaged(&Band, Rows * sizeof(double)));
  CHECK(cudaMallocManaged(&X, Rows * sizeof(double)));
  CHECK(cudaMallocManaged(&R, Rows * sizeof(double)));
  CHECK(cudaMallocManaged(&P, Rows * sizeof(double)));
  CHECK(cudaMallocManaged(&Q, Rows * sizeof(double)));
  CHECK(cudaMallocManaged(&Dot, sizeof(double)));
  double Residual = setUp(Band, X, R, P);

  while (Residual > Tolerance) {
    *Dot = 0;
    multiply<<<blocksFor(Rows), BlockSize>>>(Q, Band, P, Dot, Rows);
    CHECK(cudaDeviceSynchronize());
    const double Alpha = Residual / *Dot;
    *Dot = 0;
    descend<<<blocksFor(Rows), BlockSize>>>(X, R, P, Q, Alpha, Dot);
    CHECK(cudaDeviceSynchronize());
    const double Beta = *Dot / Residual;
    Residual = *Dot;
    turn<<<blocksFor(Rows), BlockSize>>>(P, R, Beta);
    CHECK(cudaDeviceSynchronize());
  }
  printResult(rowsSolved(X));

  for (double *Array : {Band, X, R, P, Q, Dot})
    CHECK(cudaFree(Array));
}
