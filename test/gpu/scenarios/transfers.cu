// Copies and memsets with a managed operand: what they wait for, and that the
// right bytes arrive whichever side wrote last.

#include "test/gpu/Scenario.h"

#include <vector>

__device__ int Table[N];

static int *onDevice() {
  int *Values = nullptr;
  OK(cudaMalloc(&Values, Bytes));
  return Values;
}

static int *pinned() {
  int *Values = nullptr;
  OK(cudaMallocHost(&Values, Bytes));
  return Values;
}

SCENARIO(everyDirection) {
  std::vector<int> Pageable(N);
  const struct {
    int *Via;
    cudaMemcpyKind There, Back;
  } Routes[] = {
      {Pageable.data(), cudaMemcpyDeviceToHost, cudaMemcpyHostToDevice},
      {pinned(), cudaMemcpyDeviceToHost, cudaMemcpyHostToDevice},
      {Pageable.data(), cudaMemcpyHostToHost, cudaMemcpyHostToHost},
      {onDevice(), cudaMemcpyDeviceToDevice, cudaMemcpyDeviceToDevice},
      {onDevice(), cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost},
      {managed(), cudaMemcpyDefault, cudaMemcpyDefault}};
  for (const auto &[Via, There, Back] : Routes) {
    int *From = managed(1), *To = managed(9);
    add<<<1, N>>>(From, 1);
    OK(cudaDeviceSynchronize());
    From[1] = 7;
    OK(cudaMemcpy(Via, From, Bytes, There));
    OK(cudaMemcpy(To + 1, Via, Bytes / 2, Back));
    OK(cudaDeviceSynchronize());
    EXPECT(To[0] == 9 && To[1] == 2 && To[2] == 7 && To[N - 1] == 9);
  }
}

SCENARIO(copyToTheHostDrainsTheDefaultStream) {
  int *Values = managed(), *From = onDevice(),
      *To = Fixed ? pinned() : onDevice();
  add<<<1, N>>>(Values, 2);
  OK(cudaMemcpy(To, From, Bytes, cudaMemcpyDefault));
  EXPECT(Values[0] == 2); // expect: host-access-while-gpu-active
}

SCENARIO(asyncCopyToPinnedMemory) {
  int *Values = managed(3), *To = pinned();
  const cudaStream_t Stream = newStream();
  OK(cudaMemcpyAsync(To, Values, Bytes, cudaMemcpyDeviceToHost, Stream));
  if (Fixed)
    OK(cudaStreamSynchronize(Stream));
  Values[0] = 4; // expect: host-access-while-gpu-active
  EXPECT(To[0] == 3);
}

SCENARIO(transfersOfOtherMemoryOwnNothing) {
  int *Values = managed(3), *From = pinned(), *To = onDevice();
  const cudaStream_t Stream = newStream();
  OK(cudaMemsetAsync(To, 0, Bytes, Stream));
  OK(cudaMemcpyAsync(To, From, Bytes, cudaMemcpyHostToDevice, Stream));
  EXPECT(Values[0] == 3);
}

SCENARIO(hostAttachedOperandIsTouchedFromTheHost) {
  int *Values = managed(3, cudaMemAttachHost), *Via = onDevice();
  OK(cudaMemcpy(Via, Values, Bytes, cudaMemcpyHostToDevice));
  add<<<1, N>>>(Via, 2);
  OK(cudaMemcpy(Values, Via, Bytes / 2, cudaMemcpyDeviceToHost));
  EXPECT(Values[0] == 5 && Values[N - 1] == 3);
}

SCENARIO(planes) {
  constexpr std::size_t Pitch = 8 * sizeof(int), Width = 2 * sizeof(int);
  int *From = managed(1), *To = managed(9), Rows[4][2];
  From[8] = 5;
  OK(cudaMemset2D(To + 4, Pitch, 0, Width, 4));
  OK(cudaMemcpy2DAsync(To, Pitch, From, Pitch, Width, 2, cudaMemcpyDefault));
  if (Fixed)
    OK(cudaMemcpy2D(Rows, Width, To, Pitch, Width, 4, cudaMemcpyDeviceToHost));
  EXPECT(To[8] == 5); // expect: host-access-while-gpu-active
  OK(cudaDeviceSynchronize());
  EXPECT(To[2] == 9 && To[28] == 0 && Rows[1][0] == 5 && Rows[2][0] == 9);
}

SCENARIO(volumes) {
  constexpr std::size_t Pitch = 4 * sizeof(int);
  int *From = managed(1), *To = managed(9);
  cudaMemcpy3DParms Copy = {};
  Copy.srcPtr = make_cudaPitchedPtr(From, Pitch, Pitch, 4);
  Copy.dstPtr = make_cudaPitchedPtr(To, Pitch, Pitch, 4);
  Copy.dstPos = make_cudaPos(sizeof(int), 1, 0);
  Copy.extent = make_cudaExtent(sizeof(int), 2, 2);
  Copy.kind = cudaMemcpyDefault;
  OK(cudaMemcpy3DAsync(&Copy));
  if (Fixed)
    OK(cudaDeviceSynchronize());
  EXPECT(To[5] == 1); // expect: host-access-while-gpu-active
  OK(cudaDeviceSynchronize());
  EXPECT(To[25] == 1 && To[4] == 9 && To[13] == 9);
}

SCENARIO(symbols) {
  int *From = managed(4), *To = managed();
  OK(cudaMemcpyToSymbol(Table, From, Bytes));
  OK(cudaMemcpyFromSymbol(To, Table, Bytes));
  OK(cudaDeviceSynchronize());
  EXPECT(To[N - 1] == 4);
}

SCENARIO(partialMemsetKeepsTheHostsWrites) {
  int *Values = managed(6);
  OK(cudaMemset(Values + 1, 0, sizeof(int)));
  OK(cudaDeviceSynchronize());
  EXPECT(Values[0] == 6 && Values[1] == 0 && Values[2] == 6);
}

SCENARIO(libcIsTheHostToo) {
  int *Values = managed(), Copy[N];
  add<<<1, N>>>(Values, 2);
  if (Fixed)
    OK(cudaDeviceSynchronize());
  const volatile std::size_t Size = Bytes;
  std::memcpy(Copy, Values, Size); // expect: host-access-while-gpu-active
  EXPECT(Copy[0] == 2);
}

SCENARIO(systemCallIsTheHostToo) {
  int *Values = managed();
  std::FILE *File = std::tmpfile();
  std::setvbuf(File, nullptr, _IONBF, 0);
  add<<<1, N>>>(Values, 2);
  if (Fixed)
    OK(cudaDeviceSynchronize());
  std::fwrite(Values, Bytes, 1, File); // expect: host-access-while-gpu-active
  EXPECT(std::ftell(File) == Bytes);
}

SCENARIO(pointerAttributes) {
  int *Values = managed();
  cudaPointerAttributes Found;
  OK(cudaPointerGetAttributes(&Found, Values + 1));
  EXPECT(Found.type == cudaMemoryTypeManaged && Found.device == 0);
  EXPECT(Found.hostPointer == Values + 1 && Found.devicePointer == Values + 1);
  OK(cudaPointerGetAttributes(&Found, onDevice()));
  EXPECT(Found.type == cudaMemoryTypeDevice);
}
