#include "Buffer.h"
#include "pipeline.h"

struct Lane {
  static cudaStream_t newStream() {
    cudaStream_t Stream;
    CHECK(cudaStreamCreate(&Stream));
    return Stream;
  }
  ~Lane() { CHECK(cudaStreamDestroy(Stream)); }

  cudaStream_t Stream = newStream();
  Buffer<unsigned> Frame{Pixels, Stream};
};

int main() {
  const Stopwatch Timer;
  Lane All[Lanes];
  double Brightness = 0;
  for (int Round = 0; Round <= Rounds; ++Round)
    for (int Index = 0; Index < Lanes; ++Index) {
      auto &[Stream, Frame] = All[Index];
      CHECK(cudaStreamSynchronize(Stream));
      if (Round > 0)
        Brightness += sumOf(Frame.Host, Pixels);
      if (Round < Rounds) {
        fillRamp(Frame.Host, Pixels, Round + Index);
        Frame.toDevice();
        scramble<<<blocksFor(Pixels), BlockSize, 0, Stream>>>(Frame.Device,
                                                              Mixes, Pixels);
        Frame.toHost();
      }
    }
  printResult(Brightness);
}
