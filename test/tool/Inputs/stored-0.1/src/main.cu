#include "acme.h"

namespace {
void clear(int *Data) { Data[3] = sizeof GREETING + sizeof "é"; /* why */ }
} // namespace

int main() {
  int *Data;
  cudaStream_t Stream;
  cudaStreamCreate(&Stream);
  acme::createBuffer(&Data, 64);
  acme::start(Data, Stream);
  clear(Data);
  [&](int Value) { Data[4] = Value; }(acme::View<int>(Data)[0]);
  Data[5] = 1; // NOLINT(host-*)
  acme::finish(Stream);
  Data[6] = 1;
  acme::start(Data, Stream);
  acme::finishAll();
  acme::log(Data);
  acme::destroy(Data);
  return Data[7];
}
