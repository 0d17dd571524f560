#include "runtime/ptx/Explorer.h"

#include "runtime/ptx/Thread.h"

#include <cstring>
#include <utility>

namespace umguard::ptx {
namespace {

// No process can map these addresses.
constexpr Address ArgumentsStart = Address(1) << 60, LocalsStart = Address(2)
                                                                   << 60;
constexpr unsigned DeepestCall = 24;
/// A round that has an open branch counts as this many, since such a loop
/// rarely comes to an end by unrolling.
constexpr unsigned WeightOfAnOpenRound = 64;

class Explorer {
public:
  Explorer(const Launch &Of, const ThreadBox &Threads, Listener &Tell,
           unsigned Rounds, std::int64_t &Steps)
      : Of(Of), Threads(Threads), Tell(Tell), Rounds(Rounds), Steps(Steps) {}

  Exploration run() {
    Found.Ends |= call(Of.Kernel, {}, LocalsStart, 0).has_value();
    Found.Forked = Forks > 0;
    return Found;
  }

private:
  struct Loop {
    unsigned Rounds = 0;
    std::uint64_t Forks = 0;
    /// Once it is no longer unrolled: covers all rounds that were followed.
    std::optional<Thread> Summary;
  };

  /// One call of a function. The paths wait at instructions, and the earliest
  /// goes on first, so that those of a branch meet again.
  struct Activation {
    const Function &F;
    Address Frame;
    unsigned Depth;
    std::map<std::size_t, Thread> Waiting = {};
    std::map<std::size_t, Loop> Loops = {};
    std::optional<Thread> Returned = {};
  };

  std::optional<Thread> call(const Function &F, Thread T, Address Frame,
                             unsigned Depth);
  void follow(Activation &A, std::size_t At, Thread T);
  void wait(Activation &A, std::size_t At, Thread T);
  void jump(Activation &A, std::size_t From, std::size_t To, Thread T);
  void branch(Activation &A, std::size_t At, Thread T);
  // These return whether the path goes on.
  bool execute(const Activation &A, const Instruction &I, Thread &T);
  bool enter(const Activation &A, const Instruction &I, Thread &T);
  bool enterExternal(const Activation &A, const Instruction &I, Thread &T);
  bool transfer(const Activation &A, const Instruction &I, Thread &T);
  bool update(const Activation &A, const Instruction &I, Thread &T);
  bool access(Access Use, Thread &T, Value &Loaded);

  Value read(const Activation &A, const Operand &O, const Thread &T) const;
  Value baseOf(const Activation &A, const Operand &O, const Thread &T) const;
  Value argument(const Value &At, std::uint64_t Bytes) const;
  bool giveUp() { return Found.Complete = false; }

  const Launch &Of;
  const ThreadBox &Threads;
  Listener &Tell;
  const unsigned Rounds;
  std::int64_t &Steps;
  Exploration Found;
  std::uint64_t Forks = 0;
  /// The sources of the present instruction.
  std::vector<Value> Sources;
};

void write(const Operand &To, Value V, Thread &T) {
  V.Defined = true;
  if (To.On == Operand::Base::Register)
    T.Registers[To.Index] = V;
}

Value Explorer::baseOf(const Activation &A, const Operand &O,
                       const Thread &T) const {
  using enum Operand::Base;
  switch (O.On) {
  case Zero:
    return Value::exactly(0);
  case Register:
    return T.Registers[O.Index];
  case ThreadId:
  case BlockId:
    return Threads[O.Index + (O.On == BlockId ? 3 : 0)];
  case BlockSize:
  case GridSize:
    return Of.Sizes[O.Index + (O.On == GridSize ? 3 : 0)];
  case Lane:
    return Value::between(0, 31);
  case Frame:
    return Value::exactly(A.Frame).pointingTo(LocalRoot);
  case KernelParameters:
    return Value::exactly(ArgumentsStart).pointingTo(ParameterRoot);
  case Symbol:
    return Value::unknown().pointingTo(VariableRoot);
  default:
    return Value::unknown();
  }
}

Value Explorer::read(const Activation &A, const Operand &O,
                     const Thread &T) const {
  Value V = baseOf(A, O, T);
  V.Low += O.Offset + O.Negated;
  return V;
}

Value Explorer::argument(const Value &At, std::uint64_t Bytes) const {
  const Range Read = At.extent(Bytes).within(
      Range::sized(ArgumentsStart, 8 * Of.Arguments.size()));
  Value Mixed = Value::unknown();
  for (Address Word = roundDown(Read.Begin, 8); Word < Read.End; Word += 8) {
    const Value &Held = Of.Arguments[(Word - ArgumentsStart) / 8];
    if (At.isExact() && Word <= Read.Begin && Read.End <= Word + 8)
      return Held.shiftedBy(Read.Begin - Word);
    Mixed.inherit(Held);
  }
  return Mixed;
}

bool Explorer::access(Access Use, Thread &T, Value &Loaded) {
  constexpr Roots Private = LocalRoot | ParameterRoot;
  const Value &At = Use.At;
  const Space In = Use.By.In;
  Roots Spaces = At.From;
  if (In == Space::Shared)
    Spaces = SharedRoot;
  else if (In == Space::Private)
    Spaces = At.From & Private ? At.From & Private : LocalRoot;
  else if (In == Space::Global)
    Spaces = VariableRoot;
  else if (At.isWild())
    Spaces |= VariableRoot;

  Loaded = {};
  if (Spaces & ParameterRoot)
    Loaded = argument(At, Use.Bytes);
  if (Spaces & LocalRoot) {
    Loaded.join(Use.Reads ? T.Locals.load(At, Use.Bytes) : Value());
    if (Use.Writes)
      T.Locals.store(At, Use.Bytes, Use.Stored,
                     Spaces == LocalRoot && !Use.Reads);
  }
  if (!(Spaces & ~Private))
    return true;
  // Local memory could then be changed through any pointer that is loaded.
  if (Use.Writes && Use.Stored.From & Private)
    return giveUp();

  Use.Shared = Spaces == SharedRoot;
  Use.Fenced = T.Fenced;
  Value Held = Value::unknown();
  Held.Loaded = Use.Shared ? SharedRoot : At.From & ~Private;
  if (!Use.Shared && !At.Anchored) {
    Held.LoadedDeep = At.Loaded;
    Held.Loaded |= At.From || At.Loaded ? At.Loaded : VariableRoot;
  }
  if (Use.By.Op == Opcode::Load && !Use.By.Synchronises && !Use.Shared &&
      At.isExact() && Use.Bytes <= 8)
    Held = Tell.contents(At.Low, Use.Bytes).value_or(Held);
  Loaded.join(Held);
  return !Tell.accessed(Use);
}

bool Explorer::transfer(const Activation &A, const Instruction &I, Thread &T) {
  const bool Loads = I.Op == Opcode::Load;
  const std::uint64_t Bytes = I.Ty.bytes();
  const std::size_t Elements = std::min<std::size_t>(
      I.Elements, Loads ? I.Results.size() : Sources.size());
  Value At = read(A, I.Addresses[0], T), Loaded;
  for (std::size_t E = 0; E < Elements; ++E, At.Low += Bytes) {
    if (!access({I, At, Bytes, Loads, !Loads, Loads ? Value() : Sources[E]}, T,
                Loaded))
      return false;
    if (Loads)
      write(I.Results[E], normalised(Loaded, I.Ty), T);
  }
  return true;
}

/// Whatever it is given or reads may end up behind its first address, and in
/// its results.
bool Explorer::update(const Activation &A, const Instruction &I, Thread &T) {
  Value Mixed = Value::unknown(), Loaded;
  for (const Value &Each : Sources)
    Mixed.inherit(Each);
  const std::uint64_t Bytes =
      I.Op == Opcode::Atomic ? I.Ty.bytes() * I.Elements : Value::Any;
  for (std::size_t E = I.Addresses.size(); E-- > 0;) {
    const Value At = E != 1 && I.CopiesToShared
                         ? Value::unknown().pointingTo(SharedRoot)
                         : read(A, I.Addresses[E], T);
    if (!access({I, At, Bytes, true, E == 0 && !I.OnlyReads, Mixed}, T, Loaded))
      return false;
    Mixed.inherit(Loaded);
  }
  for (const Operand &Result : I.Results)
    write(Result, Mixed, T);
  return true;
}

bool Explorer::enterExternal(const Activation &A, const Instruction &I,
                             Thread &T) {
  if (I.Callee == "__assertfail")
    return false;
  if (I.Callee == "vprintf" && I.Sources.size() == 2) {
    // Any of its arguments may be a string.
    const Value List = T.Locals.load(read(A, I.Sources[1], T), 8);
    const Value Strings = T.Locals.load(List, 32 * 8).blurred();
    if (Strings.From & ~(LocalRoot | ParameterRoot))
      Tell.accessed({I, Strings, Value::Any, true, false});
  } else if (I.Callee != "malloc" && I.Callee != "free") {
    return giveUp();
  }
  for (const Operand &Result : I.Results)
    T.Locals.store(read(A, Result, T), 8, Value::unknown(), /*Certain=*/true);
  return true;
}

bool Explorer::enter(const Activation &A, const Instruction &I, Thread &T) {
  const Function *Callee = Of.Code.find(I.Callee);
  if (!Callee)
    return enterExternal(A, I, T);
  auto IsInFrame = [](const Operand &O) {
    return O.On == Operand::Base::Frame;
  };
  if (A.Depth == DeepestCall || I.Sources.size() != Callee->Parameters.size() ||
      I.Results.size() > Callee->Results.size() ||
      !std::ranges::all_of(I.Sources, IsInFrame) ||
      !std::ranges::all_of(I.Results, IsInFrame))
    return giveUp();

  const Address Frame = roundUp(A.Frame + A.F.FrameBytes, 4 * KiB);
  for (std::size_t P = 0; P < I.Sources.size(); ++P)
    T.Locals.copy(Range::sized(A.Frame + I.Sources[P].Offset,
                               Callee->Parameters[P].size()),
                  Frame + Callee->Parameters[P].Begin);
  std::vector<Value> Registers = std::exchange(T.Registers, {});
  std::optional<Thread> Back = call(*Callee, std::move(T), Frame, A.Depth + 1);
  if (!Back)
    return false;
  T = std::move(*Back);
  T.Registers = std::move(Registers);
  for (std::size_t R = 0; R < I.Results.size(); ++R)
    T.Locals.copy(
        {Frame + Callee->Results[R].Begin, Frame + Callee->Results[R].End},
        A.Frame + I.Results[R].Offset);
  T.Locals.dropFrom(Frame);
  return true;
}

bool Explorer::execute(const Activation &A, const Instruction &I, Thread &T) {
  Sources.clear();
  for (const Operand &Each : I.Sources)
    Sources.push_back(read(A, Each, T));
  switch (I.Op) {
  case Opcode::Nothing:
    return true;
  case Opcode::SystemFence:
    return T.Fenced = Found.Fences = true;
  case Opcode::Exit:
    Found.Ends = true;
    return false;
  case Opcode::Trap:
    return false;
  case Opcode::Opaque:
    return giveUp();
  case Opcode::Call:
    return enter(A, I, T);
  case Opcode::Load:
  case Opcode::Store:
    return transfer(A, I, T);
  case Opcode::Atomic:
  case Opcode::OtherAccess:
    return update(A, I, T);
  default:
    break;
  }
  Value Result = compute(I, Sources);
  if (I.Op == Opcode::ConvertAddress && Sources.size() == 1)
    Result = I.In != Space::Shared ? Sources[0]
             : I.has("to")         ? Value::unknown()
                                   : Value::unknown().pointingTo(SharedRoot);
  for (std::size_t R = 0; R < I.Results.size(); ++R) {
    Value Part = Result;
    if (I.Op == Opcode::Compare)
      Part.Low += R;
    else if (I.Op == Opcode::Move)
      Part = Result.shiftedBy(R * I.Ty.bytes() / I.Results.size());
    write(I.Results[R], Part, T);
  }
  return true;
}

void Explorer::wait(Activation &A, std::size_t At, Thread T) {
  Steps -= (T.Registers.size() + 4 * T.Locals.size()) / 16;
  if (const auto Old = A.Waiting.find(At); Old != A.Waiting.end())
    Old->second.join(T);
  else
    A.Waiting.emplace(At, std::move(T));
}

/// Every loop has a jump backwards, and only finitely many of those go on.
void Explorer::jump(Activation &A, std::size_t From, std::size_t To, Thread T) {
  if (To <= From) {
    Loop &L = A.Loops[To];
    L.Rounds +=
        std::exchange(L.Forks, Forks) == Forks ? 1 : WeightOfAnOpenRound;
    if (L.Summary) {
      if (!L.Summary->join(T, /*Widen=*/true))
        return;
      T = *L.Summary;
    } else if (L.Rounds > Rounds) {
      L.Summary = T;
    }
  }
  wait(A, To, std::move(T));
}

void Explorer::branch(Activation &A, std::size_t At, Thread T) {
  const Instruction &I = A.F.Body[At];
  std::size_t First = 0, Last = I.Targets.size() - 1;
  if (!I.Sources.empty()) {
    const Value Index = normalised(read(A, I.Sources[0], T), {'u', 32});
    First = std::min(Index.Low, Last);
    Last = std::min(Index.Low + Index.Span, Last);
  }
  for (; First < Last; ++First, ++Forks)
    jump(A, At, I.Targets[First], T);
  jump(A, At, I.Targets[Last], std::move(T));
}

/// Follows one path until it ends, jumps, or has to wait for another.
void Explorer::follow(Activation &A, std::size_t At, Thread T) {
  for (; At < A.F.Body.size(); ++At) {
    if (!A.Waiting.empty() && A.Waiting.begin()->first <= At)
      return wait(A, At, std::move(T));
    if (--Steps < 0)
      return void(giveUp());
    const Instruction &I = A.F.Body[At];
    if (I.Guard) {
      const Value Holds = read(A, *I.Guard, T);
      if (!Holds.isExact()) {
        ++Forks;
        wait(A, At + 1, T);
      } else if (Holds.Low % 2 == 0) {
        continue;
      }
    }
    if (I.Op == Opcode::Branch)
      return branch(A, At, std::move(T));
    if (I.Op == Opcode::Return)
      break;
    if (!execute(A, I, T))
      return;
  }
  if (A.Returned)
    A.Returned->join(T);
  else
    A.Returned = std::move(T);
}

std::optional<Thread> Explorer::call(const Function &F, Thread T, Address Frame,
                                     unsigned Depth) {
  Activation A{F, Frame, Depth};
  T.Registers.resize(F.Registers);
  wait(A, 0, std::move(T));
  while (!A.Waiting.empty() && Found.Complete) {
    auto Next = A.Waiting.extract(A.Waiting.begin());
    follow(A, Next.key(), std::move(Next.mapped()));
  }
  return Found.Complete ? std::move(A.Returned) : std::nullopt;
}

} // namespace

Launch KnownLaunch::withRoots(FunctionRef<Roots(Address)> RootOf) const {
  Launch Made{Code, Kernel};
  for (std::size_t At = 0; At < Arguments.size(); At += sizeof(Address)) {
    Address Word = 0;
    std::memcpy(&Word, &Arguments[At],
                std::min(sizeof Word, Arguments.size() - At));
    Made.Arguments.push_back(Value::exactly(Word).pointingTo(RootOf(Word)));
  }
  std::ranges::transform(Sizes, Made.Sizes.begin(), Value::exactly);
  return Made;
}

ThreadBox allThreads(const Launch &Of) {
  ThreadBox All;
  std::ranges::transform(Of.Sizes, All.begin(), [](const Value &Size) {
    return Value::between(0, Size.isExact() ? Size.Low - 1 : INT32_MAX - 1);
  });
  return All;
}

Exploration explore(const Launch &Of, const ThreadBox &Threads, Listener &Tell,
                    unsigned Rounds, std::int64_t &Steps) {
  return Explorer(Of, Threads, Tell, Rounds, Steps).run();
}

} // namespace umguard::ptx
