#include "Buffer.h"
#include "cg.h"

static void clear(Buffer<double> &Dot) {
  *Dot.Host = 0;
  Dot.toDevice();
}

static double fetch(Buffer<double> &Dot) {
  Dot.toHost();
  CHECK(cudaDeviceSynchronize());
  return *Dot.Host;
}

int main() {
  const Stopwatch Timer;
  Buffer<double> Band(Rows), X(Rows), R(Rows), P(Rows), Q(Rows), Dot(1);
  double Residual = setUp(Band.Host, X.Host, R.Host, P.Host);
  for (Buffer<double> *Input : {&Band, &X, &R, &P})
    Input->toDevice();
  Q.placeOnDevice();

  while (Residual > Tolerance) {
    clear(Dot);
    multiply<<<blocksFor(Rows), BlockSize>>>(Q.Device, Band.Device, P.Device,
                                             Dot.Device, Rows);
    const double Alpha = Residual / fetch(Dot);
    clear(Dot);
    descend<<<blocksFor(Rows), BlockSize>>>(X.Device, R.Device, P.Device,
                                            Q.Device, Alpha, Dot.Device);
    const double Previous = Residual;
    Residual = fetch(Dot);
    turn<<<blocksFor(Rows), BlockSize>>>(P.Device, R.Device,
                                         Residual / Previous);
    CHECK(cudaDeviceSynchronize());
  }
  X.toHost();
  CHECK(cudaDeviceSynchronize());
  printResult(rowsSolved(X.Host));
}
