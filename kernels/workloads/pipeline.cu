#include "pipeline.h"

int main() {
  const Stopwatch Timer;
  cudaStream_t Streams[Lanes];
  unsigned *Frames[Lanes];
  for (int Lane = 0; Lane < Lanes; ++Lane) {
    CHECK(cudaStreamCreate(&Streams[Lane]));
    CHECK(cudaMallocManaged(&Frames[Lane], Pixels * sizeof(unsigned)));
    // Without concurrent access, only this lets the CPU work beside the GPU.
    CHECK(cudaStreamAttachMemAsync(Streams[Lane], Frames[Lane]));
  }

  double Brightness = 0;
  for (int Round = 0; Round <= Rounds; ++Round)
    for (int Lane = 0; Lane < Lanes; ++Lane) {
      CHECK(cudaStreamSynchronize(Streams[Lane]));
      if (Round > 0)
        Brightness += sumOf(Frames[Lane], Pixels);
      if (Round < Rounds) {
        fillRamp(Frames[Lane], Pixels, Round + Lane);
        scramble<<<blocksFor(Pixels), BlockSize, 0, Streams[Lane]>>>(
            Frames[Lane], Mixes, Pixels);
      }
    }
  printResult(Brightness);

  for (int Lane = 0; Lane < Lanes; ++Lane) {
    CHECK(cudaFree(Frames[Lane]));
    CHECK(cudaStreamDestroy(Streams[Lane]));
  }
}
