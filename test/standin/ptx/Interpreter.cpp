// Runs a kernel on the CPU.

#include "test/standin/ptx/Module.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <stdexcept>

namespace standin::ptx {
namespace {

constexpr unsigned WarpSize = 32;

constexpr std::size_t alignUp(std::size_t Size) { return (Size + 15) & ~15UL; }

struct Failure {
  Outcome Cause;
};

struct Frame {
  const Function *Code;
  std::vector<Word> Registers;
  std::size_t Next = 0;
};

class Thread {
public:
  Thread(const Launch &L, const Translator &Translate,
         std::span<std::byte> Shared, std::span<const Word> Fixed)
      : Translate(&Translate), Shared(Shared) {
    enter(*L.Kernel, Fixed);
    std::ranges::copy(L.Arguments, Stack.begin());
  }

  /// Runs to the end, or until it waits for other threads.
  void resume() {
    WaitsAt = nullptr;
    while (!Frames.empty() && !WaitsAt) {
      Frame &Top = Frames.back();
      if (Top.Next == Top.Code->Body.size()) {
        leave();
        continue;
      }
      const Instruction &I = Top.Code->Body[Top.Next++];
      if ((Top.Registers[I.Guard] & 1) == I.GuardValue)
        execute(I);
    }
  }

  Word read(Operand O) const {
    return Frames.back().Registers[O.Register] + O.Offset;
  }
  void write(Operand O, Word Value) {
    Frames.back().Registers[O.Register] = Value;
  }

  /// Null once the thread has ended.
  const Instruction *WaitsAt = nullptr;

private:
  void enter(const Function &F, std::span<const Word> Fixed) {
    if (F.Body.empty())
      throw std::runtime_error("the device function " + F.Name +
                               " has no body");
    Frame New{&F, std::vector<Word>(F.Registers)};
    std::copy_n(Fixed.begin(), FixedRegisters, New.Registers.begin());
    New.Registers[FrameBase] = Stack.size();
    Stack.resize(Stack.size() + alignUp(F.FrameSize));
    Frames.push_back(std::move(New));
  }

  void call(const Instruction &I) {
    const auto &Callee = *reinterpret_cast<Function *>(read(I.Sources[0]));
    const Word CallerBase = read({FrameBase});
    enter(Callee, Frames.back().Registers);
    for (std::size_t N = 0; N < Callee.Parameters.size(); ++N)
      std::copy_n(&Stack[CallerBase + I.Sources[N + 1].Offset],
                  Callee.Parameters[N].Size,
                  &Stack[read({FrameBase, Callee.Parameters[N].Offset})]);
  }

  void leave() {
    const Slot Result = Frames.back().Code->Result;
    const Word Base = read({FrameBase});
    Frames.pop_back();
    if (Result.Size) {
      const Frame &Caller = Frames.back();
      const Operand To = Caller.Code->Body[Caller.Next - 1].Results.at(0);
      std::copy_n(&Stack[Base + Result.Offset], Result.Size, &Stack[read(To)]);
    }
    Stack.resize(Base);
  }

  std::byte *locate(const Instruction &I, std::size_t Size) {
    Word Address = read(I.Sources[0]);
    if (I.In != Space::Generic)
      Address = windowOf(I.In) + static_cast<std::uint32_t>(Address);
    const auto Within = [&](Space S, std::span<std::byte> Area) {
      const Word Offset = Address - windowOf(S);
      return Offset + Size <= Area.size() ? &Area[Offset] : nullptr;
    };
    std::byte *Bytes = nullptr;
    if (Address >= windowOf(Space::Local))
      Bytes = Within(Space::Local, Stack);
    else if (Address >= windowOf(Space::Shared))
      Bytes = Within(Space::Shared, Shared);
    else
      Bytes = (*Translate)(Address, Size);
    if (!Bytes)
      throw Failure{Outcome::IllegalAddress};
    return Bytes;
  }

  void load(const Instruction &I) {
    const std::size_t Size = I.Ty.Bits / 8;
    const std::byte *From = locate(I, Size * I.Results.size());
    for (const Operand Result : I.Results) {
      Word Value = 0;
      std::memcpy(&Value, From, Size);
      write(Result, I.Ty.extend(Value));
      From += Size;
    }
  }

  void store(const Instruction &I) {
    const std::size_t Size = I.Ty.Bits / 8;
    std::byte *To = locate(I, Size * (I.Sources.size() - 1));
    for (const Operand Source : std::span(I.Sources).subspan(1)) {
      const Word Value = read(Source);
      std::memcpy(To, &Value, Size);
      To += Size;
    }
  }

  Inputs inputs(const Instruction &I) const {
    Inputs Values{};
    for (std::size_t N = 0; N < I.Sources.size(); ++N)
      Values.at(N) = read(I.Sources[N]);
    return Values;
  }

  void update(const Instruction &I) {
    static std::mutex Indivisible;
    const std::size_t Size = I.Ty.Bits / 8;
    std::byte *Target = locate(I, Size);
    const std::scoped_lock Lock(Indivisible);
    Inputs Values = inputs(I);
    std::memcpy(Values.data(), Target, Size);
    const Word New = I.Apply(I, Values);
    std::memcpy(Target, &New, Size);
    if (!I.Results.empty())
      write(I.Results[0], Values[0]);
  }

  /// Either side may be a vector of narrower registers.
  void move(const Instruction &I) {
    const Type In{'b', I.Ty.Bits / static_cast<unsigned>(I.Sources.size())};
    Word Value = 0;
    for (std::size_t N = 0; N < I.Sources.size(); ++N)
      Value |= In.extend(read(I.Sources[N])) << N * In.Bits;
    for (std::size_t N = 0; N < I.Results.size(); ++N)
      write(I.Results[N], Value >> N * I.Ty.Bits / I.Results.size());
  }

  void execute(const Instruction &I) {
    switch (I.Op) {
    case Opcode::Compute:
      return write(I.Results[0], I.Apply(I, inputs(I)));
    case Opcode::Move:
      return move(I);
    case Opcode::Load:
      return load(I);
    case Opcode::Store:
      return store(I);
    case Opcode::Atomic:
      return update(I);
    case Opcode::Branch:
      Frames.back().Next = I.Sources[0].Offset;
      return;
    case Opcode::Call:
      return call(I);
    case Opcode::Return:
      return leave();
    case Opcode::Exit:
      return Frames.clear();
    case Opcode::Trap:
      throw Failure{Outcome::Trapped};
    case Opcode::Ignore:
      return;
    case Opcode::BlockBarrier:
    case Opcode::WarpCollective:
      WaitsAt = &I;
      return;
    case Opcode::Unsupported:
      throw std::runtime_error("the PTX instruction " + I.Name + " in " +
                               Frames.back().Code->Name + " is not supported");
    }
  }

  const Translator *Translate;
  std::span<std::byte> Shared;
  std::vector<Frame> Frames;
  std::vector<std::byte> Stack;
};

/// What a shuffle or a vote gives to one lane.
struct Exchange {
  Word Value = 0;
  bool InRange = false;
};

Exchange shuffle(std::span<Thread> Warp, unsigned Lane) {
  const Thread &Self = Warp[Lane];
  const Instruction &I = *Self.WaitsAt;
  const auto Field = [&](unsigned Source, unsigned Shift) {
    return static_cast<int>(Self.read(I.Sources[Source]) >> Shift & 31);
  };
  const int Me = static_cast<int>(Lane), Step = Field(1, 0);
  const int Segment = Field(2, 8);
  const int Bound = (Me & Segment) | (Field(2, 0) & ~Segment);
  int From = (Me & Segment) | (Step & ~Segment);
  if (I.has("up"))
    From = Me - Step;
  else if (I.has("down"))
    From = Me + Step;
  else if (I.has("bfly"))
    From = Me ^ Step;
  const bool InRange = I.has("up") ? From >= Bound : From <= Bound;
  const bool Present =
      InRange && From < std::ssize(Warp) && Warp[From].WaitsAt == Self.WaitsAt;
  return {(Present ? Warp[From] : Self).read(I.Sources[0]), InRange};
}

Exchange vote(std::span<Thread> Warp, const Instruction &I) {
  Word Voters = 0, Ballot = 0;
  for (unsigned Lane = 0; Lane < Warp.size(); ++Lane)
    if (Warp[Lane].WaitsAt == &I) {
      Voters |= Word{1} << Lane;
      Ballot |= (Warp[Lane].read(I.Sources[0]) & 1) << Lane;
    }
  if (I.has("ballot"))
    return {Ballot};
  return {I.has("any") ? Ballot != 0 : Ballot == Voters};
}

/// Releases the lanes that wait at the earliest warp-wide instruction, if any.
bool releaseLanes(std::span<Thread> Warp) {
  const Instruction *At = nullptr;
  for (const Thread &T : Warp)
    if (T.WaitsAt && T.WaitsAt->Op == Opcode::WarpCollective)
      At = At ? std::min(At, T.WaitsAt) : T.WaitsAt;
  if (!At)
    return false;
  std::array<Exchange, WarpSize> Given;
  for (unsigned Lane = 0; Lane < Warp.size(); ++Lane)
    if (Warp[Lane].WaitsAt == At && !At->Results.empty())
      Given[Lane] =
          At->Name.starts_with("shfl") ? shuffle(Warp, Lane) : vote(Warp, *At);
  for (unsigned Lane = 0; Lane < Warp.size(); ++Lane) {
    if (Warp[Lane].WaitsAt != At)
      continue;
    for (std::size_t N = 0; N < At->Results.size(); ++N)
      Warp[Lane].write(At->Results[N],
                       N ? Given[Lane].InRange : Given[Lane].Value);
    Warp[Lane].resume();
  }
  return true;
}

void runToEnd(std::span<Thread> Block) {
  while (std::ranges::any_of(Block, &Thread::WaitsAt)) {
    for (std::size_t First = 0; First < Block.size(); First += WarpSize) {
      const auto Lanes = std::min<std::size_t>(WarpSize, Block.size() - First);
      while (releaseLanes(Block.subspan(First, Lanes)))
        ;
    }
    for (Thread &T : Block)
      T.resume();
  }
}

Word volume(const std::array<unsigned, 3> &Size) {
  return Word{Size[0]} * Size[1] * Size[2];
}

/// Sets an index register and the size register that follows it.
void setPosition(Word *Registers, Word Index,
                 const std::array<unsigned, 3> &Size) {
  for (unsigned Axis = 0; Axis < 3; ++Axis) {
    Registers[Axis] = Index % Size[Axis];
    Registers[Axis + 3] = Size[Axis];
    Index /= Size[Axis];
  }
}

} // namespace

Outcome run(const Launch &L, const Translator &Translate) try {
  std::array<Word, FixedRegisters> Fixed{};
  Fixed[DynamicShared] = alignUp(L.Code->SharedSize);
  std::vector<std::byte> Shared(Fixed[DynamicShared] + L.DynamicSharedSize);
  std::vector<Thread> Threads;
  for (Word Block = 0; Block < volume(L.Grid); ++Block) {
    setPosition(&Fixed[BlockId], Block, L.Grid);
    Threads.clear();
    for (Word Index = 0; Index < volume(L.Block); ++Index) {
      setPosition(&Fixed[ThreadId], Index, L.Block);
      Fixed[LaneId] = Index % WarpSize;
      Fixed[WarpId] = Index / WarpSize;
      Threads.emplace_back(L, Translate, Shared, Fixed).resume();
    }
    runToEnd(Threads);
  }
  return Outcome::Finished;
} catch (Failure F) {
  return F.Cause;
}

} // namespace standin::ptx
