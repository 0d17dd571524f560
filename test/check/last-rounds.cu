// Loops that wait in their last round, up to a bound that has a default.
// RUN: %verify %s
#include "Inputs/prelude.h"

static int setting(int argc, char **argv, int index, int usual) {
  return argc > index ? atoi(argv[index]) : usual;
}

template <bool Last> static int *train(int argc, char **argv) {
  const int epochs = setting(argc, argv, 1, 5);
  const int batches = setting(argc, argv, 2, 100);
  int *loss = managed();
  for (int epoch = 0; epoch < epochs; ++epoch)
    for (int batch = 0; batch < batches; ++batch) {
      work<<<1, 1>>>(loss);
      if (batch % 10 == 9 || (Last && batch + 1 == batches))
        cudaDeviceSynchronize();
    }
  return loss;
}
void everyTenthAndLast_ok(int argc, char **argv) { *train<true>(argc, argv) = 0; }
void everyTenth_bad(int argc, char **argv) {
  *train<false>(argc, argv) = 0; // expect: host-access-while-gpu-active
}

// Work is pending only if the inner loop has any rounds.
template <bool Last> static int *tile(int argc, char **argv) {
  const int width = argc > 1 ? atoi(argv[1]) : 4;
  const int height = argc > 2 ? atoi(argv[2]) : 4;
  int *image = managed();
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x) {
      work<<<1, 1>>>(image);
      if (x == width - 1 && y == (Last ? height - 1 : 0))
        cudaDeviceSynchronize();
    }
  return image;
}
void lastTile_ok(int argc, char **argv) { *tile<true>(argc, argv) = 0; }
void firstRow_bad(int argc, char **argv) {
  *tile<false>(argc, argv) = 0; // expect: host-access-while-gpu-active
}
