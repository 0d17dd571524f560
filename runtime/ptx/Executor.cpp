#include "runtime/ptx/Executor.h"

namespace umguard::ptx {

static void write(const Operand &To, Value V, Thread &T) {
  V.Defined = true;
  if (To.On == Operand::Base::Register)
    T.Registers[To.Index] = V;
}

Value Executor::baseOf(Address Start, const Operand &O, const Thread &T) const {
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
    return Value::exactly(Start).pointingTo(LocalRoot);
  case KernelParameters:
    return Value::exactly(ArgumentsStart).pointingTo(ParameterRoot);
  case Symbol:
    return Value::unknown().pointingTo(VariableRoot);
  default:
    return Value::unknown();
  }
}

Value Executor::read(Address Start, const Operand &O, const Thread &T) const {
  Value V = baseOf(Start, O, T);
  V.Low += O.Offset + O.Negated;
  return V;
}

Value Executor::argument(const Value &At, std::uint64_t Bytes) const {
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

bool Executor::access(Access Use, Thread &T, Value &Loaded) {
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

bool Executor::transfer(Address Start, const Instruction &I, Thread &T) {
  const bool Loads = I.Op == Opcode::Load;
  const std::uint64_t Bytes = I.Ty.bytes();
  const std::size_t Elements = std::min<std::size_t>(
      I.Elements, Loads ? I.Results.size() : Sources.size());
  Value At = read(Start, I.Addresses[0], T), Loaded;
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
bool Executor::update(Address Start, const Instruction &I, Thread &T) {
  Value Mixed = Value::unknown(), Loaded;
  for (const Value &Each : Sources)
    Mixed.inherit(Each);
  const std::uint64_t Bytes =
      I.Op == Opcode::Atomic ? I.Ty.bytes() * I.Elements : Value::Any;
  for (std::size_t E = I.Addresses.size(); E-- > 0;) {
    const Value At = E != 1 && I.CopiesToShared
                         ? Value::unknown().pointingTo(SharedRoot)
                         : read(Start, I.Addresses[E], T);
    if (!access({I, At, Bytes, true, E == 0 && !I.OnlyReads, Mixed}, T, Loaded))
      return false;
    Mixed.inherit(Loaded);
  }
  for (const Operand &Result : I.Results)
    write(Result, Mixed, T);
  return true;
}

bool Executor::enterExternal(Address Start, const Instruction &I, Thread &T) {
  if (I.Callee == "__assertfail")
    return false;
  if (I.Callee == "vprintf" && I.Sources.size() == 2) {
    // Any of its arguments may be a string.
    const Value List = T.Locals.load(read(Start, I.Sources[1], T), 8);
    const Value Strings = T.Locals.load(List, 32 * 8).blurred();
    if (Strings.From & ~(LocalRoot | ParameterRoot))
      Tell.accessed({I, Strings, Value::Any, true, false});
  } else if (I.Callee != "malloc" && I.Callee != "free") {
    return giveUp();
  }
  for (const Operand &Result : I.Results)
    T.Locals.store(read(Start, Result, T), 8, Value::unknown(),
                   /*Certain=*/true);
  return true;
}

bool Executor::execute(Address Start, const Instruction &I, Thread &T) {
  Sources.clear();
  for (const Operand &Each : I.Sources)
    Sources.push_back(read(Start, Each, T));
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
    return enterExternal(Start, I, T);
  case Opcode::Load:
  case Opcode::Store:
    return transfer(Start, I, T);
  case Opcode::Atomic:
  case Opcode::OtherAccess:
    return update(Start, I, T);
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

} // namespace umguard::ptx
