// Kernel launches, host functions and graphs.
//
// Letters: K is a kernel, a the addresses of its arguments, c a struct of
// parameters, S a stream, F a host function and u its argument, G a graph, and
// o receives a result.

#include "passes/analysis/Join.h"
#include "passes/api/Call.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {
namespace {

constexpr std::int64_t Dim3Size = 12;

/// The grid and the block. Each `dim3` takes two registers on x86-64, and one
/// pair on AArch64.
std::pair<Contents, Contents> dimensions(Call &C, llvm::ArrayRef<Value> Parts) {
  std::pair<Contents, Contents> Sizes;
  for (Contents *One : {&Sizes.first, &Sizes.second}) {
    const bool Split = Parts.size() % 2 == 0 &&
                       Parts.size() + (One == &Sizes.second ? 2 : 0) == 4;
    One->write(C.M.Values, 0, Split ? PointerSize : 2 * PointerSize,
               Parts.front());
    if (Split)
      One->write(C.M.Values, PointerSize, 4, Parts[1]);
    Parts = Parts.drop_front(Split ? 2 : 1);
  }
  return Sizes;
}

Contents dimensionsAt(Call &C, const Value &Struct, std::int64_t Offset) {
  Contents Sizes;
  Sizes.write(C.M.Values, 0, Dim3Size,
              C.M.Mem.loadAt(C.S, Struct, Offset, Dim3Size));
  return Sizes;
}

// `<<<>>>` pushes its configuration, evaluates the arguments, which may launch
// too, and calls a stub that pops it.
constexpr std::int64_t GridAt = 0;
constexpr std::int64_t BlockAt = 16;
constexpr std::int64_t StreamAt = 32;
constexpr std::int64_t ConfigurationSize = 48;

/// Changes the depth of the stack, and returns the entry that comes or goes.
Value moveConfiguration(Call &C, std::int64_t By) {
  const Value Top = C.M.Mem.slot(Slot::LaunchConfiguration);
  const std::int64_t Depth =
      C.S.Path.constant(C.M.Mem.load(C.S, Top)).value_or(0);
  const std::int64_t Now = std::max<std::int64_t>(Depth + By, 0);
  C.M.Mem.store(C.S, Top, Value::constant(Now));
  return C.math().add(Top, ConfigurationSize *
                               std::max({Depth, Now, std::int64_t{1}}));
}

void pushConfiguration(Call &C) {
  const auto [Grid, Block] = dimensions(C, C.Args.drop_back(2));
  const Value Entry = moveConfiguration(C, 1);
  for (auto [Sizes, At] :
       {std::pair(&Grid, GridAt), std::pair(&Block, BlockAt)})
    C.M.Mem.storeAt(C.S, Entry, At,
                    Sizes->read(C.M.Values, C.S.Path, 0, Dim3Size), Dim3Size);
  C.M.Mem.storeAt(C.S, Entry, StreamAt, C.Args.back());
}

void popConfiguration(Call &C) {
  const Value Entry = moveConfiguration(C, -1);
  C.M.Mem.copy(C.S, C.at(0), C.math().add(Entry, GridAt),
               Value::constant(Dim3Size));
  C.M.Mem.copy(C.S, C.at(1), C.math().add(Entry, BlockAt),
               Value::constant(Dim3Size));
  C.M.Mem.store(C.S, C.at(3), C.M.Mem.loadAt(C.S, Entry, StreamAt));
  C.M.Mem.store(C.S, Entry, {}, ConfigurationSize);
}

/// The kernel's stub is in a file that was not given.
void launchUndefined(Call &C) {
  const StreamSet On =
      C.stream(C.M.Mem.loadAt(C.S, moveConfiguration(C, -1), StreamAt));
  GpuWork What{.Is = GpuWork::Library, .Name = C.name(), .Bounded = false};
  addReachable(C.M, C.S, C.Args, What.Uses);
  submit(C.M, C.S, What, On);
  if (C.M.Log.firstMention(&C.Callee))
    C.M.Log.gap("the kernel " + quoted(C.name()) +
                " has no source here, so what it touches is not checked");
}

void start(Call &C, const KernelLaunch &Launch, const Value &StreamHandle) {
  const StreamSet On = C.stream(StreamHandle);
  submit(C.M, C.S, describeKernel(C.M, C.S, Launch, On), On);
}

void launch(Call &C) {
  auto [Grid, Block] = dimensions(C, C.Args.drop_front().drop_back(3));
  start(C,
        {C.at(0), C.at(C.Args.size() - 3), std::move(Grid), std::move(Block)},
        C.Args.back());
}

void launchFromDriver(Call &C) {
  KernelLaunch Launch{C.arg('K'), C.arg('a'), {}, {}};
  for (int Axis = 0; Axis < 3; ++Axis) {
    Launch.Grid.write(C.M.Values, std::int64_t{4} * Axis, 4, C.at(1 + Axis));
    Launch.Block.write(C.M.Values, std::int64_t{4} * Axis, 4, C.at(4 + Axis));
  }
  start(C, Launch, C.arg('S'));
}

/// `cudaLaunchConfig_t` and `CUlaunchConfig` agree in these members.
void launchWithConfiguration(Call &C) {
  constexpr std::int64_t StreamMember = 32;
  const Value Configuration = C.arg('c');
  start(C,
        {C.arg('K'), C.arg('a'), dimensionsAt(C, Configuration, 0),
         dimensionsAt(C, Configuration, Dim3Size)},
        C.M.Mem.loadAt(C.S, Configuration, StreamMember));
}

void findFunction(Call &C) {
  C.output(
      'o',
      Value::address(C.create(
          {.Kind = ObjectKind::Handle,
           .Name = C.M.Mem.string(C.S, C.Args.back()).value_or("kernel")})));
}

GpuWork hostFunction(Call &C, const Value &Function,
                     llvm::ArrayRef<Value> Arguments) {
  return {.Is = GpuWork::HostFunction,
          .Name = C.name(),
          .Function = Function,
          .Arguments = {Arguments.begin(), Arguments.end()}};
}

void queueHostFunction(Call &C) {
  const GpuWork What =
      C.nameContains("Callback")
          ? hostFunction(C, C.arg('F'),
                         {C.arg('S'), Value::constant(0), C.arg('u')})
          : hostFunction(C, C.arg('F'), C.arg('u'));
  noteNoWait(C.M, C.S, "queueing a host function does not wait");
  C.finishWith(submitHostFunction(C.M, C.S, What, C.stream()));
}

void createGraph(Call &C) {
  const ObjectId Graph = C.create({.Kind = ObjectKind::Handle});
  C.M.Works.Graphs[Graph].clear();
  C.output('o', Value::address(Graph));
}

void addNode(Call &C, const GpuWork &Node) {
  if (Node.Is != GpuWork::Transfer || !Node.Uses.empty())
    for (const Value &Graph : C.M.Mem.targets(C.S, C.arg('G')).Addresses)
      C.M.Works.Graphs[Graph.Base].push_back(Node);
  C.output('o', C.M.Values.unknown());
}

void addKernelNode(Call &C) {
  // The offsets in `cudaKernelNodeParams` and in its twin in the driver.
  const Value Node = C.arg('c');
  const KernelLaunch Launch{
      C.M.Mem.load(C.S, Node), C.M.Mem.loadAt(C.S, Node, 40),
      dimensionsAt(C, Node, 8), dimensionsAt(C, Node, 20)};
  addNode(C, describeKernel(C.M, C.S, Launch, std::nullopt));
}

void addHostNode(Call &C) {
  addNode(C, hostFunction(C, C.M.Mem.load(C.S, C.arg('c')),
                          C.M.Mem.loadAt(C.S, C.arg('c'), PointerSize)));
}

void addTransferNode(Call &C) {
  Copy What{C.arg('d'), C.arg('s'), C.arg('n')};
  if (C.nameContains("Memset"))
    What.To = C.M.Mem.load(C.S, C.arg('c'));
  else if (C.has('c'))
    What = copyFromParameters(C, C.arg('c'));
  addNode(C, describeTransfer(C, What));
}

/// Null if the program got the graph from outside.
const std::vector<GpuWork> *nodesOf(Call &C, const Value &Graph) {
  auto Known = C.M.Works.Graphs.find(Graph.isAddress() ? Graph.Base : 0);
  return Known == C.M.Works.Graphs.end() ? nullptr : &Known->second;
}

GpuWork unknownNode(Call &C) {
  return {.Is = GpuWork::Library, .Name = C.name(), .Bounded = false};
}

void addChildGraph(Call &C) {
  const std::vector<GpuWork> *Nodes = nodesOf(C, C.Args.back());
  for (const GpuWork &Node : Nodes ? *Nodes : std::vector{unknownNode(C)})
    addNode(C, Node);
}

void instantiate(Call &C) {
  const std::vector<GpuWork> *Nodes = nodesOf(C, C.arg('G'));
  const Value Instance =
      C.has('o') ? Value::address(C.create({.Kind = ObjectKind::Handle}))
                 : C.at(0);
  C.scrambleArguments();
  if (Nodes && Instance.isAddress())
    C.M.Works.Graphs[Instance.Base] = *Nodes;
  C.output('o', Instance);
}

/// A graph's nodes run one after another, in the order in which they were
/// added.
void launchGraph(Call &C) {
  const StreamSet On = C.stream();
  std::vector<GpuWork> Nodes;
  for (const Value &Graph : C.S.Path.alternatives(C.arg('G')))
    if (const std::vector<GpuWork> *Known = nodesOf(C, Graph))
      llvm::append_range(Nodes, *Known);
    else if (!Graph.isNull())
      Nodes.push_back(unknownNode(C));
  submitPassive(C.S, On);

  Outcomes States{{C.S, {}}};
  for (const GpuWork &Node : Nodes) {
    Outcomes Next;
    for (Outcome &Start : States) {
      if (Node.Is != GpuWork::HostFunction) {
        submit(C.M, Start.After, Node, On);
        Next.push_back(std::move(Start));
        continue;
      }
      for (Outcome &End :
           submitHostFunction(C.M, std::move(Start.After), Node, On))
        addOutcome(C.M, Next, std::move(End));
    }
    States = std::move(Next);
  }
  C.continueFrom(std::move(States));
}

/// After an update, what the nodes touch is no longer known.
void changeNode(Call &C) {
  for (auto &[Handle, Nodes] : C.M.Works.Graphs)
    for (GpuWork &Node : Nodes)
      if (Node.Is != GpuWork::HostFunction &&
          (!C.has('G') || Handle == C.arg('G').Base)) {
        Node.Uses.clear();
        Node.Bounded = Node.Exact = false;
      }
  C.M.Mem.escape(C.S, C.Args);
}

constexpr Traits Launches = Traits::Launches;
constexpr Row Rows[] = {
    {"__cudaPushCallConfiguration cudaConfigureCall", pushConfiguration},
    {"__cudaPopCallConfiguration", popConfiguration},
    {"<<<>>>", launchUndefined, "", Launches},
    {"cudaLaunchKernel cudaLaunchCooperativeKernel __cudaLaunchKernel", launch,
     "", Launches},
    {"cuLaunchKernel cuLaunchCooperativeKernel", launchFromDriver, "K-------Sa",
     Launches},
    {"cudaLaunchKernelExC cuLaunchKernelEx", launchWithConfiguration, "cKa",
     Launches},
    {"cuModuleGetFunction cuLibraryGetKernel cudaLibraryGetKernel",
     findFunction, "o"},
    {"cudaLaunchHostFunc cuLaunchHostFunc cudaStreamAddCallback "
     "cuStreamAddCallback",
     queueHostFunction, "SFu", Traits::Concurrent},
    {"cudaGraphCreate cuGraphCreate", createGraph, "o"},
    {"cudaGraphAddKernelNode cuGraphAddKernelNode", addKernelNode, "oG--c"},
    {"cudaGraphAddHostNode cuGraphAddHostNode", addHostNode, "oG--c",
     Traits::Concurrent},
    {"cudaGraphAddMemcpyNode cudaGraphAddMemsetNode cuGraphAddMemsetNode",
     addTransferNode, "oG--c"},
    {"cudaGraphAddMemcpyNode1D", addTransferNode, "oG--dsn"},
    {"cudaGraphAddChildGraphNode cuGraphAddChildGraphNode cudaGraphAddNode "
     "cuGraphAddNode",
     addChildGraph, "oG"},
    {"cudaGraphClone cuGraphClone cudaGraphInstantiate* cuGraphInstantiate*",
     instantiate, "oG"},
    {"cudaGraphExecUpdate cuGraphExecUpdate", instantiate, "-G"},
    {"cudaGraphExec*NodeSetParams* cuGraphExec*NodeSetParams*", changeNode,
     "G"},
    {"cudaGraph*NodeSetParams* cuGraph*NodeSetParams*", changeNode},
    {"cudaGraphLaunch cuGraphLaunch", launchGraph, "GS", Launches},
};

} // namespace

llvm::ArrayRef<Row> launchRows() { return Rows; }

} // namespace umguard
