// Many small allocations, which the runtime opens in runs. A neighbour's fault
// must not hide a finding.

#include "test/gpu/Scenario.h"

#include <vector>

static std::vector<int *> manyObjects() {
  std::vector<int *> All;
  for (int I = 0; I < 300; ++I)
    All.push_back(managed(I));
  return All;
}

/// Lets the GPU change one object, and the CPU all but `Skipped`.
static void step(const std::vector<int *> &All, int *Skipped = nullptr) {
  add<<<1, N>>>(All[0], 1);
  OK(cudaStreamSynchronize(nullptr));
  for (int *Each : All)
    if (Each != Skipped)
      ++Each[1];
}

SCENARIO(sweepBeforeALaunch) {
  const std::vector<int *> All = manyObjects();
  step(All);
  step(All);
  add<<<1, N>>>(All[299], 1);
  if (Fixed)
    OK(cudaDeviceSynchronize());
  EXPECT(All[150][1] == 152); // expect: host-access-while-gpu-active
  OK(cudaDeviceSynchronize());
  EXPECT(All[0][1] == 4 && All[299][1] == 302);
}

SCENARIO(freedNeighbour) {
  const std::vector<int *> All = manyObjects();
  step(All);
  OK(cudaFree(Fixed ? managed() : All[150]));
  step(All, All[150]);
  EXPECT(All[150][0] == 150); // expect: use-after-free
}

SCENARIO(attachedNeighbour) {
  const std::vector<int *> All = manyObjects();
  const cudaStream_t Stream = newStream(cudaStreamNonBlocking);
  step(All);
  OK(cudaStreamAttachMemAsync(Stream, All[150]));
  step(All, All[150]);
  add<<<1, N, 0, Stream>>>(All[150], 1);
  if (Fixed)
    OK(cudaStreamSynchronize(Stream));
  EXPECT(All[150][1] == 152); // expect: host-access-while-gpu-active
}

SCENARIO(allocatedBesideAKernel) {
  const std::vector<int *> All = manyObjects();
  add<<<1, N>>>(All[0], 1);
  int *New = nullptr;
  OK(cudaMallocManaged(&New, Bytes, Fixed ? cudaMemAttachHost : cudaMemAttachGlobal));
  *New = 1; // expect: host-access-while-gpu-active
}

SCENARIO(sweepAfterAReset) {
  step(manyObjects());
  OK(cudaDeviceReset());
  const std::vector<int *> All = manyObjects();
  step(All);
  EXPECT(All[0][1] == 2 && All[299][1] == 300);
}

SCENARIO(discardedNeighbour) { // platform: managed
  const std::vector<int *> All = manyObjects();
  const cudaStream_t Stream = newStream();
  step(All);
  step(All);
  void *Data = All[150];
  std::size_t Size = Bytes;
  if (!Fixed)
    OK(cudaMemDiscardBatchAsync(&Data, &Size, 1, 0, Stream));
  OK(cudaStreamSynchronize(Stream));
  for (int I = 1; I < 300; ++I)
    EXPECT(All[I][0] == I); // expect: use-after-discard
}

// The result of a loop is fetched ahead, and its upload is not waited for.
SCENARIO(resultOfALoop) {
  int *Result = managed();
  const cudaStream_t Streams[] = {newStream(cudaStreamNonBlocking), newStream(cudaStreamNonBlocking)};
  for (int Round = 0; Round < 20; ++Round) {
    const cudaStream_t Stream = Streams[Round / 3 % 2];
    Result[0] = Round;
    add<<<1, N, 0, Stream>>>(Result, 100);
    if (Fixed || Round < 19)
      OK(cudaStreamSynchronize(Stream));
    if (Round % 4 == 2) {
      OK(cudaMemset(Result, 0, sizeof(int)));
      OK(cudaStreamSynchronize(nullptr));
    }
    const int Seen = Result[0]; // expect: host-access-while-gpu-active
    EXPECT(Seen == (Round % 4 == 2 ? 0 : Round + 100));
  }
}

// In a long loop the page is opened ahead too, and only its changes are uploaded.
SCENARIO(resultOfALongLoop) {
  constexpr int Far = 1000;
  int *Result = nullptr, Near = 0, Last = 0;
  OK(cudaMallocManaged(&Result, Far * sizeof(int)));
  for (int Round = 0; Round < 48; ++Round) {
    if (Round % 3 == 1)
      Result[0] = Near = Round;
    if (Round % 5 == 1)
      Result[Far - 1] = Last = -Round;
    // The copy takes a change to the GPU, which the CPU then undoes.
    if (Round % 7 == 6) {
      int Copied = 0;
      Result[0] = -1;
      OK(cudaMemcpy(&Copied, Result, sizeof(int), cudaMemcpyDefault));
      EXPECT(Copied == -1);
      Result[0] = Near;
    }
    add<<<1, 1>>>(Result, 2);
    if (Round % 11 == 10)
      add<<<1, 1>>>(Result + Far - 1, 1), ++Last;
    if (Fixed || Round < 47)
      OK(cudaDeviceSynchronize());
    const int Seen[] = {Result[0], Result[Far - 1]}; // expect: host-access-while-gpu-active
    EXPECT(Seen[0] == (Near += 2) && Seen[1] == Last);
  }
}

// The first launch uploads both objects. The second needs one, on another stream.
SCENARIO(uploadForAnotherStream) {
  int *First = managed(1), *Second = managed(2);
  const cudaStream_t One = newStream(cudaStreamNonBlocking), Other = newStream(cudaStreamNonBlocking);
  add<<<1, N, 0, One>>>(First, 10);
  add<<<1, N, 0, Other>>>(Second, 10);
  OK(cudaStreamSynchronize(Other));
  OK(cudaStreamSynchronize(One));
  EXPECT(First[0] == 11 && Second[0] == 12);
}
