// The nodes and edges of graphs that are built by hand.
//
// Each kind of node has one handler. A call with a place for a new handle adds
// the node, and any other changes the node in `Role::Subject`.

#include "passes/api/Effects.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::api {
namespace {

/// The switch of the edge between two nodes or, without `To`, that of a node.
/// It is off until a path sets it.
Value switchOf(Call &C, ObjectId From, ObjectId To = 0) {
  ObjectState Off;
  Off.Bytes.Fill = Value::constant(0);
  return Value::address(
      C.Mem.name(Digest(&C.E.queue(), From, To),
                 {.Kind = ObjectKind::Handle,
                  .Initial = Shared<ObjectState>(std::move(Off))}));
}

/// The nodes that a handle may name.
struct NamedNodes {
  std::vector<unsigned> Indices;
  /// The handle is lost, so these are all that there are.
  bool Guessed = false;
};

NamedNodes resolveNode(Call &C, const Graph &Within, const Value &Handle) {
  NamedNodes Found;
  for (const Value &One : C.S.Path.alternatives(Handle))
    if (const auto Index = Within.find(One.isAddress() ? One.Base : 0))
      Found.Indices.push_back(*Index);
    else
      Found.Guessed |= !One.isAddress() && !One.isNull();
  if (Found.Guessed && Found.Indices.empty())
    llvm::append_range(Found.Indices, llvm::seq<unsigned>(Within.Nodes.size()));
  else
    Found.Guessed = false;
  return Found;
}

/// Where the elements of an array of handles are. Unless `Count` is known and
/// small, one offset stands for them all.
llvm::SmallVector<Value> handleOffsets(Call &C, const Value &Count) {
  const std::optional<std::int64_t> Known = C.S.Path.constant(Count);
  if (!Known || *Known > most(Limit::Cells))
    return {C.math().multiply(C.Values.unknown({0, Range::Max}),
                              Value::constant(PointerSize))};
  llvm::SmallVector<Value> All;
  for (std::int64_t Index = 0; Index < *Known; ++Index)
    All.push_back(Value::constant(Index * PointerSize));
  return All;
}

NamedNodes nodeAt(Call &C, const Graph &Within, const Value &Array,
                  const Value &Offset) {
  return resolveNode(C, Within, C.Mem.load(C.S, C.math().add(Array, Offset)));
}

void setEdges(Call &C, Graph &Within, const NamedNodes &From,
              const NamedNodes &To, bool Present) {
  const bool Guessed = From.Guessed || To.Guessed;
  for (unsigned Ahead : From.Indices)
    for (unsigned Behind : To.Indices) {
      if (Ahead == Behind)
        continue;
      const ObjectId A = Within.Nodes[Ahead].Handle;
      const ObjectId B = Within.Nodes[Behind].Handle;
      const Value Switch = Guessed ? Value() : switchOf(C, A, B);
      Within.connect({Ahead, Behind, Switch, Guessed});
      C.Mem.store(C.S, Switch, Value::constant(Present));
    }
}

void changeEdges(Call &C, bool Present) {
  for (const Value &Handle : C.Mem.targets(C.S, C.arg(Role::Graph)).Addresses)
    if (Graph *Within = findGraph(C, Handle))
      for (const Value &Offset : handleOffsets(C, C.arg(Role::Count)))
        setEdges(C, *Within, nodeAt(C, *Within, C.at(1), Offset),
                 nodeAt(C, *Within, C.at(2), Offset), Present);
}

/// The arguments begin with the new handle, the graph and the dependencies.
/// Their number follows, in newer releases after data for their edges.
void addNode(Call &C, Graph::Node New) {
  New.Handle = C.create({.Kind = ObjectKind::Handle});
  New.Switch = switchOf(C, New.Handle);
  C.Mem.store(C.S, New.Switch, Value::constant(1));
  for (const Value &Handle : C.Mem.targets(C.S, C.arg(Role::Graph)).Addresses) {
    Graph *Within = findGraph(C, Handle);
    if (!Within) {
      // A capture in progress hands out its graph too.
      for (auto &[Id, Open] : C.E.queue().graphs())
        if (C.S.gpu().captureOf(Id) == Id)
          Open.capture(New, Stream{Id});
      continue;
    }
    std::vector<NamedNodes> Ahead;
    for (const Value &Offset : handleOffsets(C, C.at(C.isPointer(3) ? 4 : 3)))
      Ahead.push_back(nodeAt(C, *Within, C.at(2), Offset));
    const NamedNodes Added{{Within->add(New)}};
    for (const NamedNodes &One : Ahead)
      setEdges(C, *Within, One, Added, /*Present=*/true);
  }
  C.output(Value::address(New.Handle));
}

/// `Old` may or may not have become `New`.
void blend(Graph::Node &Old, const Graph::Node &New) {
  GpuWork &Both = *Old.Work;
  Old.Launch.reset();
  for (const DeviceUse &Use : New.Work->Uses)
    Both.Uses.push_back(Use);
  for (DeviceUse &Use : Both.Uses)
    Use = {.Object = Use.Object, .Reads = Use.Reads, .Writes = Use.Writes};
  std::ranges::stable_sort(Both.Uses, {}, [](const DeviceUse &Use) {
    return std::pair(Use.Object, !Use.Writes);
  });
  const auto Repeats = std::ranges::unique(Both.Uses, {}, &DeviceUse::Object);
  Both.Uses.erase(Repeats.begin(), Repeats.end());
  Both.TableCalls.clear();
  Both.AllTargetsKnown = Both.FootprintComplete = false;
}

/// Where the handle is lost, as that of a captured node is, the kind of work
/// and the kernel's name narrow down which node it is.
void changeIn(Call &C, Graph &Within, const Graph::Node &New) {
  std::vector<unsigned> Chosen =
      resolveNode(C, Within, C.arg(Role::Subject)).Indices;
  auto Narrow = [&](llvm::function_ref<bool(const GpuWork &)> Fits) {
    std::vector<unsigned> Kept;
    llvm::copy_if(Chosen, std::back_inserter(Kept), [&](unsigned Index) {
      return Within.Nodes[Index].Work && Fits(*Within.Nodes[Index].Work);
    });
    return Kept;
  };
  if (New.Work) {
    Chosen = Narrow([&](const GpuWork &Old) {
      return Old.Is == New.Work->Is || New.Work->Is == GpuWork::Library;
    });
    if (const std::vector<unsigned> Namesakes = Narrow(
            [&](const GpuWork &Old) { return Old.Name == New.Work->Name; });
        !Namesakes.empty())
      Chosen = Namesakes;
  }
  for (unsigned Index : Chosen) {
    Graph::Node &Old = Within.Nodes[Index];
    if (Chosen.size() == 1)
      Old = {New.Work, New.Launch, New.Child, Old.Handle, Old.Switch};
    else if (New.Work)
      blend(Old, New);
  }
}

void placeNode(Call &C, Graph::Node New) {
  if (C.has(Role::Allocated))
    return addNode(C, std::move(New));
  const Targets Named = C.Mem.targets(C.S, C.arg(Role::Graph));
  for (auto &[Handle, Within] : C.E.queue().graphs())
    if (C.has(Role::Graph)
            ? llvm::is_contained(Named.Addresses, Value::address(Handle))
            : !Within.IsExecutable)
      changeIn(C, Within, New);
}

/// The offsets in `cudaKernelNodeParams` and in its twin in the driver.
Graph::Node kernelNode(Call &C, const Value &Parameters) {
  const KernelLaunch Launch{
      C.Mem.load(C.S, Parameters), C.Mem.loadAt(C.S, Parameters, 40),
      dimensionsAt(C, Parameters, 8), dimensionsAt(C, Parameters, 20)};
  return {C.E.kernels().describe(C.S, Launch, std::nullopt),
          SavedLaunch(C.Mem, C.S, Launch)};
}

Graph::Node hostNode(Call &C, const Value &Parameters) {
  return {describeHostFunction(C, C.Mem.load(C.S, Parameters),
                               C.Mem.loadAt(C.S, Parameters, PointerSize))};
}

Graph::Node transferNode(Call &C, const Copy &What) {
  return {describeTransfer(C, What)};
}

/// The offsets of `elementSize`, `width` and `height` in `cudaMemsetParams`.
Graph::Node memsetNode(Call &C, const Value &Parameters) {
  Copy What{.To = C.Mem.load(C.S, Parameters)};
  if (C.S.Path.constant(C.Mem.loadAt(C.S, Parameters, 32)) == 1)
    What.Bytes = C.math().multiply(C.Mem.loadAt(C.S, Parameters, 20, 4),
                                   C.Mem.loadAt(C.S, Parameters, 24));
  return transferNode(C, What);
}

Graph::Node eventNode(Call &C, GpuWork::Kind Is, const Value &Event) {
  return {GpuWork{.Is = Is, .Name = C.name(), .Arguments = {Event}}};
}

Graph::Node childNode(Call &C, const Value &Handle) {
  if (const Graph *Child = findGraph(C, Handle))
    return {.Child = std::make_shared<Graph>(*Child)};
  return {unknownGraphWork(C)};
}

/// A `cudaGraphNodeParams` has its type, and then the parameters of that type.
Graph::Node typedNode(Call &C, const Value &Whole) {
  enum Type : std::int8_t {
    Kernel,
    Memcpy,
    Memset,
    Host,
    Child,
    Empty,
    WaitEvent,
    RecordEvent
  };
  const Value Own = C.math().add(Whole, 16);
  switch (C.S.Path.constant(C.Mem.load(C.S, Whole, 4)).value_or(-1)) {
  case Kernel:
    return kernelNode(C, Own);
  case Memset:
    return memsetNode(C, Own);
  case Host:
    return hostNode(C, Own);
  case Child:
    return childNode(C, C.Mem.load(C.S, Own));
  case Empty:
    return {};
  case WaitEvent:
    return eventNode(C, GpuWork::EventWait, C.Mem.load(C.S, Own));
  case RecordEvent:
    return eventNode(C, GpuWork::EventRecord, C.Mem.load(C.S, Own));
  default:
    GpuWork Unknown = unknownGraphWork(C);
    C.addReachable(Whole, Unknown.Uses);
    return {Unknown};
  }
}

/// Sets the switches of the nodes that `Role::Subject` may name.
void switchNode(Call &C, const Value &Now) {
  const Targets All = C.Mem.targets(C.S, C.arg(Role::Subject));
  if (All.only() && C.Mem.kind(All.only()->Base) == ObjectKind::Handle)
    return C.Mem.store(C.S, switchOf(C, All.only()->Base), Now);
  C.E.gaps().add(GapKind::Unmodelled, "which node " + quoted(C.name()) +
                                          " is given is not known, so all are "
                                          "taken to run");
}

} // namespace

Graph *findGraph(Call &C, const Value &Handle) {
  auto Known = C.E.queue().graphs().find(Handle.isAddress() ? Handle.Base : 0);
  return Known == C.E.queue().graphs().end() ? nullptr : &Known->second;
}

GpuWork unknownGraphWork(Call &C) {
  return {.Is = GpuWork::Library, .Name = C.name(), .AllTargetsKnown = false};
}

std::vector<unsigned> nodesNamed(Call &C, const Graph &Within,
                                 const Value &Array, const Value &Count) {
  std::vector<unsigned> All;
  for (const Value &Offset : handleOffsets(C, Count))
    llvm::append_range(All, nodeAt(C, Within, Array, Offset).Indices);
  return All;
}

void handleKernelNode(Call &C) {
  placeNode(C, kernelNode(C, C.arg(Role::Parameters)));
}

void handleHostNode(Call &C) {
  placeNode(C, hostNode(C, C.arg(Role::Parameters)));
}

void handleCopyNode(Call &C) {
  placeNode(C,
            transferNode(C, C.has(Role::Parameters)
                                ? copyFromParameters(C, C.arg(Role::Parameters))
                                : copyFromArguments(C)));
}

void handleDriverCopyNode(Call &C) {
  placeNode(C, transferNode(C, copyFromDriverParameters3D(C)));
}

void handleMemsetNode(Call &C) {
  placeNode(C, memsetNode(C, C.arg(Role::Parameters)));
}

void handleRecordNode(Call &C) {
  placeNode(C, eventNode(C, GpuWork::EventRecord, C.arg(Role::Event)));
}

void handleWaitNode(Call &C) {
  placeNode(C, eventNode(C, GpuWork::EventWait, C.arg(Role::Event)));
}

void handleChildNode(Call &C) {
  placeNode(C, childNode(C, C.arg(Role::Parameters)));
}

void handleEmptyNode(Call &C) {
  changeOutputs(C);
  addNode(C, {});
}

void handleAnyNode(Call &C) {
  placeNode(C, typedNode(C, C.arg(Role::Parameters)));
}

void handleEnableNode(Call &C) { switchNode(C, C.arg(Role::Value)); }

void handleDestroyNode(Call &C) {
  switchNode(C, Value::constant(0));
  const Value Handle = C.arg(Role::Subject);
  for (const auto &[Id, Within] : C.E.queue().graphs())
    if (const auto Index = Within.find(Handle.isAddress() ? Handle.Base : 0))
      for (const Graph::Edge &Edge : Within.Edges)
        if (Edge.From == Index || Edge.To == Index)
          C.Mem.store(C.S, Edge.Switch, Value::constant(0));
}

void handleAddEdges(Call &C) { changeEdges(C, /*Present=*/true); }

void handleRemoveEdges(Call &C) { changeEdges(C, /*Present=*/false); }

} // namespace umguard::api
