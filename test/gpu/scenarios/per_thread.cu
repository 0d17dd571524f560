// The `_ptsz` and `_ptds` entry points, through the shared CUDA runtime.
// flags: -cudart=shared --default-stream per-thread

#include "test/gpu/Scenario.h"

SCENARIO(streamZeroIsNotTheLegacyStream) {
  int *Values = managed();
  add<<<1, N, 0, newStream()>>>(Values, 2);
  OK(cudaStreamSynchronize(Fixed ? cudaStreamLegacy : nullptr));
  EXPECT(Values[0] == 2); // expect: host-access-while-gpu-active
}

SCENARIO(streamZeroIsThePerThreadStream) {
  int *Values = managed();
  add<<<1, N>>>(Values, 2);
  if (Fixed)
    OK(cudaStreamSynchronize(cudaStreamPerThread));
  EXPECT(Values[0] == 2); // expect: host-access-while-gpu-active
}

SCENARIO(blockingCopyDrainsOnlyItsOwnStream) {
  int *Values = managed(), *OnDevice = nullptr, Copy = 0;
  OK(cudaMalloc(&OnDevice, Bytes));
  add<<<1, N, 0, Fixed ? nullptr : newStream()>>>(Values, 2);
  OK(cudaMemcpy(&Copy, OnDevice, sizeof Copy, cudaMemcpyDeviceToHost));
  EXPECT(Values[0] == 2); // expect: host-access-while-gpu-active
}

SCENARIO(transfers) {
  int *From = managed(5), *To = managed(), Copy[N];
  OK(cudaMemsetAsync(From, 0, sizeof(int)));
  OK(cudaMemcpyAsync(To, From, Bytes, cudaMemcpyDefault));
  add<<<1, N>>>(To, 1);
  OK(cudaMemcpy(Copy, To, Bytes, cudaMemcpyDeviceToHost));
  EXPECT(Copy[0] == 1 && Copy[1] == 6 && To[1] == 6);
}
