// What each PTX instruction computes. Floating-point results are rounded to
// nearest, whatever the instruction asks.

#include "test/standin/ptx/Module.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

namespace standin::ptx {

Word Type::extend(Word Raw) const {
  const unsigned Unused = 64 - Bits;
  if (isSigned())
    return static_cast<std::int64_t>(Raw << Unused) >> Unused;
  return Raw << Unused >> Unused;
}

double Type::toReal(Word Raw) const {
  if (!isFloat())
    return isSigned()
               ? static_cast<double>(static_cast<std::int64_t>(extend(Raw)))
               : static_cast<double>(extend(Raw));
  return Bits == 64 ? std::bit_cast<double>(Raw)
                    : std::bit_cast<float>(static_cast<std::uint32_t>(Raw));
}

Word Type::fromReal(double Value) const {
  return Bits == 64 ? std::bit_cast<Word>(Value)
                    : std::bit_cast<std::uint32_t>(static_cast<float>(Value));
}

bool Instruction::has(std::string_view Modifier) const {
  for (std::size_t At = Name.find(Modifier, 1); At != std::string::npos;
       At = Name.find(Modifier, At + 1)) {
    const char After = Name[At + Modifier.size()];
    if (Name[At - 1] == '.' && (After == '.' || After == ':' || After == '\0'))
      return true;
  }
  return false;
}

namespace {

__extension__ using Wide = __int128;

Wide integer(Type T, Word Raw) {
  const Word Value = T.extend(Raw);
  return T.isSigned() ? Wide{static_cast<std::int64_t>(Value)} : Wide{Value};
}

// An instruction's meaning, written over its inputs as numbers.
template <auto Formula> Word onIntegers(const Instruction &I, const Inputs &X) {
  return static_cast<Word>(Formula(integer(I.Ty, X[0]), integer(I.Ty, X[1])));
}
template <auto Formula> Word onReals(const Instruction &I, const Inputs &X) {
  return I.Ty.fromReal(Formula(I.Ty.toReal(X[0]), I.Ty.toReal(X[1])));
}

Word multiply(const Instruction &I, const Inputs &X) {
  __extension__ using Product = unsigned __int128;
  const Product Full = static_cast<Product>(integer(I.Ty, X[0])) *
                       static_cast<Product>(integer(I.Ty, X[1]));
  return static_cast<Word>(I.has("hi") ? Full >> I.Ty.Bits : Full) + X[2];
}

Word fusedMultiplyAdd(const Instruction &I, const Inputs &X) {
  return I.Ty.fromReal(
      std::fma(I.Ty.toReal(X[0]), I.Ty.toReal(X[1]), I.Ty.toReal(X[2])));
}

template <typename T> bool holds(std::string_view Test, T A, T B) {
  const bool Unordered = !(A <= B) && !(A > B);
  if (Test == "nan" || Test == "num")
    return Unordered == (Test == "nan");
  if (Unordered)
    return Test.ends_with('u');
  if (Test.starts_with("eq") || Test.starts_with("ne"))
    return (A == B) == Test.starts_with("eq");
  if (A == B)
    return Test[1] == 'e' || Test[1] == 's';
  return (A < B) == (Test[0] == 'l');
}

Word compare(const Instruction &I, const Inputs &X) {
  std::string_view Test = std::string_view(I.Name).substr(sizeof "setp");
  Test = Test.substr(0, Test.find('.'));
  const bool Result =
      I.Ty.isFloat() ? holds(Test, I.Ty.toReal(X[0]), I.Ty.toReal(X[1]))
                     : holds(Test, integer(I.Ty, X[0]), integer(I.Ty, X[1]));
  if (I.Sources.size() == 2)
    return Result;
  const bool Other = X[2] & 1;
  if (I.has("xor"))
    return Result != Other;
  return I.has("and") ? Result && Other : Result || Other;
}

double roundAsAsked(const Instruction &I, double Value) {
  if (I.has("rzi"))
    return std::trunc(Value);
  if (I.has("rmi"))
    return std::floor(Value);
  if (I.has("rpi"))
    return std::ceil(Value);
  return I.has("rni") ? std::nearbyint(Value) : Value;
}

Word convert(const Instruction &I, const Inputs &X) {
  if (!I.Ty.isFloat() && !I.SourceTy.isFloat())
    return I.Ty.extend(I.SourceTy.extend(X[0]));
  const double Value = roundAsAsked(I, I.SourceTy.toReal(X[0]));
  if (I.Ty.isFloat())
    return I.Ty.fromReal(I.has("sat") ? std::clamp(Value, 0.0, 1.0) : Value);
  if (std::isnan(Value))
    return 0;
  const Wide Limit = Wide{1} << (I.Ty.Bits - I.Ty.isSigned());
  const auto Whole = static_cast<Wide>(std::clamp(Value, -0x1p100, 0x1p100));
  return static_cast<Word>(
      std::clamp<Wide>(Whole, I.Ty.isSigned() ? -Limit : 0, Limit - 1));
}

unsigned shiftCount(Word Raw) {
  return std::min(static_cast<std::uint32_t>(Raw), 64U);
}

Word shiftLeft(const Instruction &, const Inputs &X) {
  return static_cast<Word>(Wide{X[0]} << shiftCount(X[1]));
}

Word shiftRight(const Instruction &I, const Inputs &X) {
  return static_cast<Word>(integer(I.Ty, X[0]) >> shiftCount(X[1]));
}

Word funnelShift(const Instruction &I, const Inputs &X) {
  const Word Both = X[1] << 32 | I.Ty.extend(X[0]);
  const Word Count =
      I.has("wrap") ? X[2] & 31 : std::min(shiftCount(X[2]), 32U);
  return I.has("l") ? Both << Count >> 32 : Both >> Count;
}

Word extractField(const Instruction &I, const Inputs &X) {
  const Type Field{I.Ty.Kind, shiftCount(X[2] & 0xff)};
  return Field.Bits ? Field.extend(shiftRight(I, {X[0], X[1] & 0xff})) : 0;
}

Word insertField(const Instruction &I, const Inputs &X) {
  const Word Ones = shiftLeft(I, {1, X[3] & 0xff}) - 1;
  const Word Mask = shiftLeft(I, {Ones, X[2] & 0xff});
  return (X[1] & ~Mask) | (shiftLeft(I, {X[0], X[2] & 0xff}) & Mask);
}

Word permuteBytes(const Instruction &I, const Inputs &X) {
  const Word Both = X[1] << 32 | I.Ty.extend(X[0]);
  Word Result = 0;
  for (unsigned Byte = 0; Byte < 4; ++Byte) {
    const Word Selector = X[2] >> 4 * Byte;
    const Word Chosen = Both >> 8 * (Selector & 7) & 0xff;
    Result |= (Selector & 8 ? (Chosen >> 7) * 0xff : Chosen) << 8 * Byte;
  }
  return Result;
}

Word countLeadingZeros(const Instruction &I, const Inputs &X) {
  return I.Ty.Bits - std::bit_width(I.Ty.extend(X[0]));
}

Word convertAddress(const Instruction &I, const Inputs &X) {
  return I.has("to") ? X[0] - windowOf(I.In) : X[0] + windowOf(I.In);
}

Word select(const Instruction &, const Inputs &X) {
  return X[2] & 1 ? X[0] : X[1];
}

Word compareAndSwap(const Instruction &I, const Inputs &X) {
  return I.Ty.extend(X[0]) == I.Ty.extend(X[1]) ? X[2] : X[0];
}

using Table = std::map<std::string_view, Semantics>;

// clang-format off
#define INTEGERS(Formula) onIntegers<([]([[maybe_unused]] Wide A, [[maybe_unused]] Wide B) { return Formula; })>
#define REALS(Formula) onReals<[]([[maybe_unused]] double A, [[maybe_unused]] double B) { return Formula; }>
// clang-format on

Semantics findSemantics(std::string_view Name, Type Ty) {
  static const Table Untyped = {{"setp", compare},
                                {"selp", select},
                                {"cvt", convert},
                                {"cvta", convertAddress},
                                {"cas", compareAndSwap}};
  static const Table Integers = {
      {"add", INTEGERS(A + B)},
      {"sub", INTEGERS(A - B)},
      {"mul", multiply},
      {"mad", multiply},
      {"div", INTEGERS(B ? A / B : -1)},
      {"rem", INTEGERS(B ? A % B : -1)},
      {"neg", INTEGERS(-A)},
      {"abs", INTEGERS(A < 0 ? -A : A)},
      {"min", INTEGERS(A < B ? A : B)},
      {"max", INTEGERS(A < B ? B : A)},
      {"and", INTEGERS(A & B)},
      {"or", INTEGERS(A | B)},
      {"xor", INTEGERS(A ^ B)},
      {"not", INTEGERS(~A)},
      {"popc", INTEGERS(std::popcount(static_cast<Word>(A)))},
      {"inc", INTEGERS(A >= B ? 0 : A + 1)},
      {"dec", INTEGERS(A == 0 || A > B ? B : A - 1)},
      {"exch", INTEGERS(B)},
      {"shl", shiftLeft},
      {"shr", shiftRight},
      {"shf", funnelShift},
      {"bfe", extractField},
      {"bfi", insertField},
      {"prmt", permuteBytes},
      {"clz", countLeadingZeros}};
  static const Table Reals = {{"add", REALS(A + B)},
                              {"sub", REALS(A - B)},
                              {"mul", REALS(A * B)},
                              {"div", REALS(A / B)},
                              {"fma", fusedMultiplyAdd},
                              {"mad", fusedMultiplyAdd},
                              {"neg", REALS(-A)},
                              {"abs", REALS(std::fabs(A))},
                              {"min", REALS(std::fmin(A, B))},
                              {"max", REALS(std::fmax(A, B))},
                              {"copysign", REALS(std::copysign(B, A))},
                              {"rcp", REALS(1 / A)},
                              {"sqrt", REALS(std::sqrt(A))},
                              {"rsqrt", REALS(1 / std::sqrt(A))},
                              {"ex2", REALS(std::exp2(A))},
                              {"lg2", REALS(std::log2(A))},
                              {"sin", REALS(std::sin(A))},
                              {"cos", REALS(std::cos(A))}};
  for (const Table *T : {&Untyped, Ty.isFloat() ? &Reals : &Integers})
    if (auto Found = T->find(Name); Found != T->end())
      return Found->second;
  return nullptr;
}

Semantics findUpdate(const Instruction &I) {
  for (std::string_view Update :
       {"add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"})
    if (I.has(Update))
      return findSemantics(Update, I.Ty);
  return nullptr;
}

} // namespace

void decode(Instruction &I) {
  using enum Opcode;
  static const std::map<std::string_view, Opcode> Opcodes = {
      {"mov", Move},
      {"ld", Load},
      {"st", Store},
      {"atom", Atomic},
      {"red", Atomic},
      {"bra", Branch},
      {"call", Call},
      {"ret", Return},
      {"exit", Exit},
      {"trap", Trap},
      {"membar", Ignore},
      {"fence", Ignore},
      {"nanosleep", Ignore},
      {"bar", BlockBarrier},
      {"barrier", BlockBarrier},
      {"shfl", WarpCollective},
      {"vote", WarpCollective}};
  const std::string_view Stem =
      std::string_view(I.Name).substr(0, I.Name.find('.'));
  const auto Found = Opcodes.find(Stem);
  I.Op = Found == Opcodes.end() ? Compute : Found->second;
  if (I.Op == BlockBarrier && I.has("warp"))
    I.Op = WarpCollective;
  if (I.Op == Compute || I.Op == Atomic) {
    I.Apply = I.Op == Atomic ? findUpdate(I) : findSemantics(Stem, I.Ty);
    if (!I.Apply || !I.Ty.Bits || I.has("cc") || I.has("f16"))
      I.Op = Unsupported;
  }
  if (I.Op == BlockBarrier && !I.has("sync"))
    I.Op = Unsupported;
}

} // namespace standin::ptx
