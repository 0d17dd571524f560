// Graphs, captured and built by hand, and host functions.

#include "test/gpu/Scenario.h"

#include <future>
#include <thread>

static cudaGraphExec_t instantiate(cudaGraph_t Graph) {
  cudaGraphExec_t Executable;
  OK(cudaGraphInstantiate(&Executable, Graph));
  OK(cudaGraphDestroy(Graph));
  return Executable;
}

template <typename Body> cudaGraph_t capture(cudaStream_t Stream, Body Queue) {
  cudaGraph_t Graph;
  OK(cudaStreamBeginCapture(Stream, cudaStreamCaptureModeGlobal));
  Queue();
  OK(cudaStreamEndCapture(Stream, &Graph));
  return Graph;
}

static void triple(void *Values) { static_cast<int *>(Values)[0] *= 3; }

SCENARIO(capturedWorkStartsNothing) {
  int *Values = managed();
  const cudaStream_t Stream = newStream();
  add<<<1, N, 0, Stream>>>(Values, 1);
  OK(cudaStreamSynchronize(Stream));
  const cudaGraphExec_t Step = instantiate(capture(Stream, [&] {
    add<<<1, N, 0, Stream>>>(Values, 2);
    EXPECT(Values[0]++ == 1);
  }));
  for (int Round = 1; Round <= 3; ++Round) {
    OK(cudaGraphLaunch(Step, Stream));
    if (Fixed || Round < 3)
      OK(cudaStreamSynchronize(Stream));
    const int Seen = Values[0]++; // expect: host-access-while-gpu-active
    EXPECT(Seen == 1 + 3 * Round);
  }
}

SCENARIO(captureThatForksAndJoins) {
  int *First = managed(), *Second = managed();
  const cudaStream_t Main = newStream(), Side = newStream();
  const cudaEvent_t Fork = newEvent(), Join = newEvent();
  const cudaGraphExec_t Both = instantiate(capture(Main, [&] {
    OK(cudaEventRecord(Fork, Main));
    OK(cudaStreamWaitEvent(Side, Fork));
    add<<<1, N, 0, Side>>>(Second, 2);
    add<<<1, N, 0, Main>>>(First, 1);
    OK(cudaEventRecord(Join, Side));
    OK(cudaStreamWaitEvent(Main, Join));
  }));
  Second[0] = 10;
  OK(cudaGraphLaunch(Both, Main));
  OK(cudaStreamSynchronize(Fixed ? Main : Side));
  EXPECT(First[0] + Second[0] == 13); // expect: host-access-while-gpu-active
}

SCENARIO(capturedTransfers) {
  int *From = managed(), *To = managed();
  const cudaStream_t Stream = newStream();
  const cudaGraphExec_t Copy = instantiate(capture(Stream, [&] {
    OK(cudaMemcpyAsync(To, From, Bytes, cudaMemcpyHostToDevice, Stream));
    OK(cudaMemsetAsync(From, 0, Bytes, Stream));
  }));
  From[3] = 8;
  OK(cudaGraphLaunch(Copy, Stream));
  if (Fixed)
    OK(cudaStreamSynchronize(Stream));
  EXPECT(To[3] == 8 && From[3] == 0); // expect: host-access-while-gpu-active
}

SCENARIO(nodesAddedByHand) {
  int *Values = managed(), *Copy = managed(), Amount = 2;
  void *Arguments[] = {&Values, &Amount};
  const cudaKernelNodeParams Kernel = {
      reinterpret_cast<void *>(add), 1, N, 0, Arguments, nullptr};
  const cudaMemsetParams Fill = {Values + 1, 0, 5, sizeof(int), 1, 1};
  cudaGraph_t Inner, Outer;
  cudaGraphNode_t Filled, Added, Child, Copied;
  OK(cudaGraphCreate(&Inner, 0));
  OK(cudaGraphAddMemsetNode(&Filled, Inner, nullptr, 0, &Fill));
  OK(cudaGraphAddKernelNode(&Added, Inner, &Filled, 1, &Kernel));
  OK(cudaGraphCreate(&Outer, 0));
  OK(cudaGraphAddChildGraphNode(&Child, Outer, nullptr, 0, Inner));
  OK(cudaGraphAddMemcpyNode1D(&Copied, Outer, &Child, 1, Copy, Values, Bytes,
                              cudaMemcpyDeviceToHost));
  const cudaGraphExec_t All = instantiate(Outer);
  Values[0] = 1;
  OK(cudaGraphLaunch(All, nullptr));
  if (Fixed)
    OK(cudaDeviceSynchronize());
  EXPECT(Copy[0] == 3 && Copy[1] == 7); // expect: host-access-while-gpu-active
}

SCENARIO(updatedGraph) {
  int *First = managed(1), *Second = managed(2);
  const cudaStream_t Stream = newStream();
  const auto AddTo = [&](int *Values) {
    return capture(Stream, [&] { add<<<1, N, 0, Stream>>>(Values, 10); });
  };
  const cudaGraphExec_t Step = instantiate(AddTo(First));
  cudaGraphExecUpdateResultInfo Result;
  OK(cudaGraphExecUpdate(Step, AddTo(Second), &Result));
  OK(cudaGraphLaunch(Step, Stream));
  OK(cudaStreamSynchronize(Stream));
  EXPECT(First[0] == 1 && Second[0] == 12);
}

SCENARIO(hostNodeBetweenKernels) {
  int *Values = managed();
  const cudaStream_t Stream = newStream();
  const cudaGraphExec_t Step = instantiate(capture(Stream, [&] {
    add<<<1, N, 0, Stream>>>(Values, 1);
    OK(cudaLaunchHostFunc(Stream, triple, Values));
    add<<<1, N, 0, Stream>>>(Values, 1);
  }));
  OK(cudaGraphLaunch(Step, Stream));
  OK(cudaGraphLaunch(Step, Stream));
  OK(cudaStreamSynchronize(Stream));
  EXPECT(Values[0] == 16 && Values[1] == 4);
}

SCENARIO(hostNodeBesideAKernel) {
  int *Values = managed(1);
  const cudaStream_t Main = newStream(), Side = newStream();
  const cudaEvent_t Fork = newEvent(), Join = newEvent();
  const auto Reset = [](void *Data) {
    *static_cast<int *>(Data) = 7; // expect: host-access-while-gpu-active
  };
  const cudaGraphExec_t Both = instantiate(capture(Main, [&] {
    OK(cudaEventRecord(Fork, Main));
    OK(cudaStreamWaitEvent(Side, Fork));
    add<<<1, N, 0, Main>>>(Values, 1);
    OK(cudaLaunchHostFunc(Fixed ? Main : Side, Reset, Values));
    OK(cudaEventRecord(Join, Side));
    OK(cudaStreamWaitEvent(Main, Join));
  }));
  OK(cudaGraphLaunch(Both, Main));
  OK(cudaStreamSynchronize(Main));
  EXPECT(Values[0] == 7 && Values[1] == 2);
}

SCENARIO(signalFromTheLastNode) {
  int *Values = managed();
  const cudaStream_t Stream = newStream();
  static std::promise<void> Done;
  const cudaGraphExec_t Step = instantiate(capture(Stream, [&] {
    add<<<1, N, 0, Stream>>>(Values, 2);
    OK(cudaLaunchHostFunc(Stream, [](void *) { Done.set_value(); }, nullptr));
  }));
  OK(cudaGraphLaunch(Step, Stream));
  Done.get_future().wait();
  EXPECT(Values[0] == 2);
  // The proof outlasts the function.
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  EXPECT(managed(3)[0] == 3);
}

SCENARIO(hostFunctionsBetweenKernels) {
  int *Values = managed();
  const cudaStream_t Stream = newStream();
  for (int Round = 0; Round < 3; ++Round) {
    add<<<1, N, 0, Stream>>>(Values, 1);
    OK(cudaLaunchHostFunc(Stream, triple, Values));
  }
  add<<<1, N, 0, Stream>>>(Values, 1);
  OK(cudaStreamSynchronize(Stream));
  EXPECT(Values[0] == 40 && Values[1] == 4);
}

SCENARIO(callbackBesideABusyStream) {
  int *Values = managed(), *Other = managed();
  const cudaStream_t Stream = newStream(), Busy = newStream();
  add<<<1, N, 0, Fixed ? Stream : Busy>>>(Other, 1);
  add<<<1, N, 0, Stream>>>(Values, 2);
  const auto Callback = [](cudaStream_t, cudaError_t, void *Data) {
    static_cast<int *>(Data)[0] += 5; // expect: host-access-while-gpu-active
  };
  OK(cudaStreamAddCallback(Stream, Callback, Values, 0));
  OK(cudaStreamSynchronize(Stream));
  OK(cudaStreamSynchronize(Busy));
  EXPECT(Values[0] == 7);
}

SCENARIO(signalFromAHostFunction) {
  int *Values = managed();
  const cudaStream_t Stream = newStream();
  static std::promise<void> Done;
  add<<<1, N, 0, Stream>>>(Values, 2);
  OK(cudaLaunchHostFunc(Stream, [](void *) { Done.set_value(); }, nullptr));
  Done.get_future().wait();
  if (!Fixed)
    add<<<1, N, 0, newStream()>>>(Values, 0);
  EXPECT(Values[0] == 2); // expect: host-access-while-gpu-active
}

SCENARIO(memsetNodeOnAnotherStream) {
  int *Values = managed(1);
  const cudaStream_t Owner = newStream(), Other = newStream();
  const cudaGraphExec_t Clear = instantiate(
      capture(Other, [&] { OK(cudaMemsetAsync(Values, 0, Bytes, Other)); }));
  OK(cudaStreamAttachMemAsync(Owner, Values));
  OK(cudaDeviceSynchronize());
  OK(cudaGraphLaunch(Clear, Fixed ? Owner : Other)); // expect: wrong-stream-access
  OK(cudaDeviceSynchronize());
  EXPECT(Values[0] == 0);
}
