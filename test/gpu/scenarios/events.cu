// Events inside graphs and of whole contexts, and one graph on two streams.

#include "test/gpu/Scenario.h"

#include <cuda.h>

#include <future>
#include <thread>

/// A graph whose nodes each follow the one before, unless told otherwise.
class Chain {
public:
  Chain() { OK(cudaGraphCreate(&Graph, 0)); }

  CUgraphNode addTo(int *Values) {
    int Amount = 2;
    void *Arguments[] = {&Values, &Amount};
    const cudaKernelNodeParams Kernel = {reinterpret_cast<void *>(add), 1, N, 0, Arguments, nullptr};
    OK(cudaGraphAddKernelNode(&New, Graph, &Last, Last != nullptr, &Kernel));
    return Last = New;
  }
  CUgraphNode record(CUevent Event) {
    OK(cuGraphAddEventRecordNode(&New, Graph, &Last, Last != nullptr, Event));
    return Last = New;
  }
  CUgraphNode waitFor(CUevent Event) {
    OK(cuGraphAddEventWaitNode(&New, Graph, &Last, Last != nullptr, Event));
    return Last = New;
  }
  CUgraphNode call(cudaHostFn_t Function, void *Data) {
    const cudaHostNodeParams Host = {Function, Data};
    OK(cudaGraphAddHostNode(&New, Graph, &Last, Last != nullptr, &Host));
    return Last = New;
  }
  void startBranch() { Last = nullptr; }

  cudaGraphExec_t instantiate() const {
    cudaGraphExec_t Executable;
    OK(cudaGraphInstantiate(&Executable, Graph));
    return Executable;
  }

private:
  cudaGraph_t Graph;
  CUgraphNode New = nullptr, Last = nullptr;
};

static cudaStream_t sideStream() { return newStream(cudaStreamNonBlocking); }

SCENARIO(eventAheadOfAKernel) {
  int *Values = managed();
  const cudaEvent_t Early = newEvent(), Late = newEvent();
  Chain Nodes;
  Nodes.record(Early);
  Nodes.addTo(Values);
  Nodes.record(Late);
  OK(cudaGraphLaunch(Nodes.instantiate(), sideStream()));
  OK(cudaEventSynchronize(Fixed ? Late : Early));
  EXPECT(Values[0] == 2); // expect: host-access-while-gpu-active
}

SCENARIO(eventBesideAWait) {
  int *Values = managed();
  const cudaStream_t Other = sideStream();
  const cudaEvent_t Added = newEvent(), Done = newEvent();
  Chain Nodes;
  Nodes.waitFor(Added);
  if (!Fixed)
    Nodes.startBranch();
  Nodes.record(Done);
  const cudaGraphExec_t Executable = Nodes.instantiate();
  add<<<1, N, 0, Other>>>(Values, 2);
  OK(cudaEventRecord(Added, Other));
  OK(cudaGraphLaunch(Executable, sideStream()));
  OK(cudaEventSynchronize(Done));
  EXPECT(Values[0] == 2); // expect: host-access-while-gpu-active
}

SCENARIO(eventsOnBothBranches) {
  int *First = managed(), *Second = managed();
  const cudaEvent_t One = newEvent(), Other = newEvent();
  Chain Nodes;
  Nodes.addTo(First);
  Nodes.record(One);
  Nodes.startBranch();
  Nodes.addTo(Second);
  Nodes.record(Other);
  OK(cudaGraphLaunch(Nodes.instantiate(), sideStream()));
  OK(cudaEventSynchronize(Other));
  if (Fixed)
    OK(cudaEventSynchronize(One));
  EXPECT(First[0] + Second[0] == 4); // expect: host-access-while-gpu-active
}

static void letKernelsRun() { std::this_thread::sleep_for(std::chrono::milliseconds(200)); }

SCENARIO(eventBetweenKernels) { // platform: managed
  int *First = managed(), *Second = managed();
  const cudaEvent_t Between = newEvent();
  Chain Nodes;
  Nodes.addTo(First);
  Nodes.record(Between);
  Nodes.addTo(Second);
  OK(cudaGraphLaunch(Nodes.instantiate(), sideStream()));
  letKernelsRun();
  if (Fixed)
    OK(cudaEventSynchronize(Between));
  EXPECT(First[0] == 2); // expect: host-gpu-race
}

SCENARIO(signalFromTheMiddle) {
  int *Values = managed();
  static std::promise<void> Done;
  Chain Nodes;
  Nodes.addTo(Values);
  Nodes.call([](void *) { Done.set_value(); }, nullptr);
  if (Fixed)
    Nodes.record(newEvent());
  else
    Nodes.addTo(Values);
  OK(cudaGraphLaunch(Nodes.instantiate(), sideStream()));
  Done.get_future().wait();
  letKernelsRun();
  EXPECT(Values[0] == 2); // expect: host-access-while-gpu-active
}

static void redirect(cudaGraphExec_t Executable, CUgraphNode Node, int *Values) {
  int Amount = 2;
  void *Arguments[] = {&Values, &Amount};
  const cudaKernelNodeParams Kernel = {reinterpret_cast<void *>(add), 1, N, 0, Arguments, nullptr};
  OK(cudaGraphExecKernelNodeSetParams(Executable, Node, &Kernel));
}

SCENARIO(changedKernelNode) { // platform: managed
  int *Old = managed(), *New = managed();
  Chain Nodes;
  const CUgraphNode Node = Nodes.addTo(Old);
  const cudaGraphExec_t Executable = Nodes.instantiate();
  redirect(Executable, Node, New);
  OK(cudaGraphLaunch(Executable, sideStream()));
  letKernelsRun();
  EXPECT((Fixed ? Old : New)[0] == 0); // expect: host-gpu-race
}

SCENARIO(nodeBesideAChangedOne) {
  int *Values = managed(), *Other = managed();
  const cudaStream_t Stream = sideStream();
  Chain Nodes;
  Nodes.addTo(Values);
  const CUgraphNode Node = Nodes.addTo(Other);
  const cudaGraphExec_t Executable = Nodes.instantiate();
  redirect(Executable, Node, Other);
  OK(cudaStreamAttachMemAsync(Fixed ? Stream : sideStream(), Values));
  OK(cudaDeviceSynchronize());
  OK(cudaGraphLaunch(Executable, Stream)); // expect: wrong-stream-access
  OK(cudaDeviceSynchronize());
}

SCENARIO(disabledKernelNode) {
  int *Values = managed();
  Chain Nodes;
  const CUgraphNode Node = Nodes.addTo(Values);
  const cudaGraphExec_t Executable = Nodes.instantiate();
  OK(cuGraphNodeSetEnabled(Executable, Node, 0));
  if (!Fixed)
    OK(cuGraphNodeSetEnabled(Executable, Node, 1));
  OK(cudaGraphLaunch(Executable, sideStream()));
  EXPECT(Values[0] == 0); // expect: host-access-while-gpu-active
}

SCENARIO(replacedEvent) {
  int *Values = managed();
  const cudaEvent_t Old = newEvent(), New = newEvent();
  Chain Nodes;
  Nodes.addTo(Values);
  const CUgraphNode Record = Nodes.record(Old);
  const cudaGraphExec_t Executable = Nodes.instantiate();
  OK(cuGraphExecEventRecordNodeSetEvent(Executable, Record, New));
  OK(cudaGraphLaunch(Executable, sideStream()));
  OK(cudaEventSynchronize(Fixed ? New : Old));
  EXPECT(Values[0] == 2); // expect: host-access-while-gpu-active
}

SCENARIO(oneGraphOnTwoStreams) {
  int *Values = managed();
  const cudaStream_t First = sideStream(), Second = sideStream();
  Chain Nodes;
  Nodes.addTo(Values);
  const cudaGraphExec_t Executable = Nodes.instantiate();
  OK(cudaGraphLaunch(Executable, First));
  OK(cudaGraphLaunch(Executable, Second));
  OK(cudaStreamSynchronize(Fixed ? Second : First));
  EXPECT(Values[0] == 4); // expect: host-access-while-gpu-active
}

SCENARIO(wholeContextWaits) {
  int *Values = managed();
  const cudaStream_t First = sideStream(), Second = sideStream();
  const cudaEvent_t Event = newEvent();
  CUcontext Context;
  OK(cuCtxGetCurrent(&Context));
  add<<<1, N, 0, First>>>(Values, 1);
  OK(cuCtxRecordEvent(Context, Event));
  if (Fixed)
    OK(cuCtxWaitEvent(Context, Event));
  add<<<1, N, 0, Second>>>(Values, 2);
  OK(cudaStreamSynchronize(Second));
  EXPECT(Values[0] == 3); // expect: host-access-while-gpu-active
}
