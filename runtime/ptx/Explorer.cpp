#include "runtime/ptx/Explorer.h"

#include "runtime/ptx/Executor.h"

#include <cstring>
#include <utility>

namespace umguard::ptx {
namespace {

constexpr unsigned DeepestCall = 24;
/// A round that has an open branch counts as this many, since such a loop
/// rarely comes to an end by unrolling.
constexpr unsigned WeightOfAnOpenRound = 64;

class Explorer {
public:
  Explorer(const Launch &Of, const ThreadBox &Threads, Listener &Tell,
           unsigned Rounds, std::int64_t &Steps)
      : Of(Of), Rounds(Rounds), Steps(Steps), Does(Of, Threads, Tell, Found) {}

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
  /// Returns whether the path goes on.
  bool enter(const Activation &A, const Instruction &I, Thread &T);

  const Launch &Of;
  const unsigned Rounds;
  std::int64_t &Steps;
  Exploration Found;
  Executor Does;
  std::uint64_t Forks = 0;
};

bool Explorer::enter(const Activation &A, const Instruction &I, Thread &T) {
  const Function *Callee = Of.Code.find(I.Callee);
  if (!Callee)
    return Does.execute(A.Frame, I, T);
  auto IsInFrame = [](const Operand &O) {
    return O.On == Operand::Base::Frame;
  };
  if (A.Depth == DeepestCall || I.Sources.size() != Callee->Parameters.size() ||
      I.Results.size() > Callee->Results.size() ||
      !std::ranges::all_of(I.Sources, IsInFrame) ||
      !std::ranges::all_of(I.Results, IsInFrame))
    return Does.giveUp();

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
    const Value Index =
        normalised(Does.read(A.Frame, I.Sources[0], T), {'u', 32});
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
      return void(Does.giveUp());
    const Instruction &I = A.F.Body[At];
    if (I.Guard) {
      const Value Holds = Does.read(A.Frame, *I.Guard, T);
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
    if (!(I.Op == Opcode::Call ? enter(A, I, T) : Does.execute(A.Frame, I, T)))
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
