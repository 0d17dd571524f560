// Kernel launches.

#include "passes/api/Effects.h"

namespace umguard::api {
namespace {

constexpr std::int64_t Dim3Size = 12;

/// The grid and the block, from the argument `First` on.
/// A `dim3` takes two registers on x86-64, and one pair on AArch64.
std::pair<Contents, Contents> dimensions(Call &C, std::size_t First) {
  const bool Split = C.bitsOf(First + 1) == 32;
  auto Read = [&](std::size_t Index) {
    Contents Sizes;
    Sizes.write(C.Values, 0, Split ? PointerSize : 2 * PointerSize,
                C.at(Index));
    if (Split)
      Sizes.write(C.Values, PointerSize, 4, C.at(Index + 1));
    return Sizes;
  };
  return {Read(First), Read(First + (Split ? 2 : 1))};
}

// `<<<>>>` pushes its configuration, evaluates the arguments, which may launch
// too, and calls a stub that pops it.
constexpr std::int64_t GridAt = 0;
constexpr std::int64_t BlockAt = 16;
constexpr std::int64_t StreamAt = 32;
constexpr std::int64_t ConfigurationSize = 48;

/// Changes the depth of the stack, and returns the entry that comes or goes.
Value moveConfiguration(Call &C, std::int64_t By) {
  const Value Top = C.Mem.slot(Slot::LaunchConfiguration);
  const std::int64_t Depth =
      C.S.Path.constant(C.Mem.load(C.S, Top)).value_or(0);
  const std::int64_t Now = std::max<std::int64_t>(Depth + By, 0);
  C.Mem.store(C.S, Top, Value::constant(Now));
  return C.math().add(Top, ConfigurationSize *
                               std::max({Depth, Now, std::int64_t{1}}));
}

void start(Call &C, const KernelLaunch &Launch) {
  const StreamSet On = C.stream();
  C.E.queue().submit(C.S, C.E.kernels().describe(C.S, Launch, On), On);
  if (Graph *Into = C.E.queue().captureOf(C.S, On))
    Into->Nodes.back().Launch.emplace(C.Mem, C.S, Launch);
}

} // namespace

Contents dimensionsAt(Call &C, const Value &Struct, std::int64_t Offset) {
  Contents Sizes;
  Sizes.write(C.Values, 0, Dim3Size,
              C.Mem.loadAt(C.S, Struct, Offset, Dim3Size));
  return Sizes;
}

void handlePushConfiguration(Call &C) {
  const auto [Grid, Block] = dimensions(C, 0);
  const Value Entry = moveConfiguration(C, 1);
  for (auto [Sizes, At] :
       {std::pair(&Grid, GridAt), std::pair(&Block, BlockAt)})
    C.Mem.storeAt(C.S, Entry, At, Sizes->read(C.Values, C.S.Path, 0, Dim3Size),
                  Dim3Size);
  C.Mem.storeAt(C.S, Entry, StreamAt, C.streamHandle());
}

void handlePopConfiguration(Call &C) {
  const Value Entry = moveConfiguration(C, -1);
  C.Mem.copy(C.S, C.at(0), C.math().add(Entry, GridAt),
             Value::constant(Dim3Size));
  C.Mem.copy(C.S, C.at(1), C.math().add(Entry, BlockAt),
             Value::constant(Dim3Size));
  C.Mem.store(C.S, C.at(3), C.Mem.loadAt(C.S, Entry, StreamAt));
  C.Mem.store(C.S, Entry, {}, ConfigurationSize);
}

/// The kernel's stub is in a file that was not given.
void handleLaunchUndefined(Call &C) {
  const StreamSet On =
      C.stream(C.Mem.loadAt(C.S, moveConfiguration(C, -1), StreamAt));
  GpuWork What{.Is = GpuWork::Library,
               .Name = C.name(),
               .AllTargetsKnown = false,
               .RunsUnseenCode = true};
  C.addReachable(C.Args, What.Uses);
  C.E.queue().submit(C.S, What, On);
  if (C.E.gaps().firstMention(&C.Callee))
    C.E.gaps().add(
        GapKind::UnknownFunction,
        "the kernel " + quoted(C.name()) +
            " has no source here, so what it touches is not checked");
}

void handleLaunch(Call &C) {
  auto [Grid, Block] = dimensions(C, C.index(Role::Kernel) + 1);
  // The arguments, the size of shared memory and the stream come last.
  start(C, {C.arg(Role::Kernel), C.at(C.Args.size() - 3), std::move(Grid),
            std::move(Block)});
}

void handleLaunchFromDriver(Call &C) {
  KernelLaunch Launch{
      C.arg(Role::Kernel), C.arg(Role::KernelArguments), {}, {}};
  for (int Axis = 0; Axis < 3; ++Axis) {
    Launch.Grid.write(C.Values, std::int64_t{4} * Axis, 4, C.at(1 + Axis));
    Launch.Block.write(C.Values, std::int64_t{4} * Axis, 4, C.at(4 + Axis));
  }
  start(C, Launch);
}

/// `cudaLaunchConfig_t` and `CUlaunchConfig` agree in these members.
void handleLaunchWithConfiguration(Call &C) {
  const Value Configuration = C.arg(Role::Parameters);
  start(C, {C.arg(Role::Kernel), C.arg(Role::KernelArguments),
            dimensionsAt(C, Configuration, 0),
            dimensionsAt(C, Configuration, Dim3Size)});
}

void handleFindKernel(Call &C) {
  C.output(Value::address(C.create(
      {.Kind = ObjectKind::Handle,
       .Name = C.Mem.string(C.S, C.arg(Role::Subject)).value_or("kernel")})));
}

} // namespace umguard::api
