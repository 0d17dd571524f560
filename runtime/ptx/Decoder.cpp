// From the name of a PTX instruction to what it does.

#include "runtime/ptx/Function.h"
#include "runtime/support/Text.h"

#include <map>

namespace umguard::ptx {
namespace {

template <typename T> using ByName = std::map<std::string_view, T>;

Opcode opcodeNamed(std::string_view Name) {
  using enum Opcode;
  static const ByName<Opcode> Known = {
      {"mov", Move},        {"add", Add},          {"sub", Subtract},
      {"mul", Multiply},    {"mad", Multiply},     {"div", Divide},
      {"rem", Remainder},   {"min", Minimum},      {"max", Maximum},
      {"neg", Negate},      {"and", And},          {"or", Or},
      {"xor", Xor},         {"not", Not},          {"shl", ShiftLeft},
      {"shr", ShiftRight},  {"cvt", Convert},      {"cvta", ConvertAddress},
      {"setp", Compare},    {"selp", Select},      {"ld", Load},
      {"ldu", Load},        {"st", Store},         {"atom", Atomic},
      {"red", Atomic},      {"prefetch", Nothing}, {"prefetchu", Nothing},
      {"membar", Nothing},  {"fence", Nothing},    {"nanosleep", Nothing},
      {"bar", Nothing},     {"barrier", Nothing},  {"bra", Branch},
      {"brx", Branch},      {"call", Call},        {"ret", Return},
      {"exit", Exit},       {"trap", Trap},        {"alloca", Opaque},
      {"bfe", ExtractBits}, {"bfi", InsertBits},   {"prmt", PermuteBytes}};
  const auto Found = Known.find(Name);
  return Found == Known.end() ? Other : Found->second;
}

std::uint8_t outcomesNamed(std::string_view Name) {
  static const ByName<int> Known = {{"eq", Equal},
                                    {"ne", Less | Greater},
                                    {"lt", Less},
                                    {"lo", Less},
                                    {"le", Less | Equal},
                                    {"ls", Less | Equal},
                                    {"gt", Greater},
                                    {"hi", Greater},
                                    {"ge", Greater | Equal},
                                    {"hs", Greater | Equal},
                                    {"num", Less | Equal | Greater},
                                    {"nan", Unordered}};
  const bool OrUnordered = Name.size() == 3 && Name.ends_with('u');
  const auto Found = Known.find(OrUnordered ? Name.substr(0, 2) : Name);
  return Found == Known.end() ? 0
                              : Found->second | (OrUnordered ? Unordered : 0);
}

Space spaceOf(const Instruction &I) {
  // A copy names two.
  if (I.Addresses.size() > 1 && I.has("global"))
    return Space::Generic;
  if (I.has("shared"))
    return Space::Shared;
  if (I.has("local") || I.has("param"))
    return Space::Private;
  return I.has("global") || I.has("const") ? Space::Global : Space::Generic;
}

/// Takes back an opcode whose plain meaning the modifiers change.
Opcode refined(const Instruction &I) {
  if (I.has("tensor"))
    return Opcode::Opaque;
  switch (I.Op) {
  case Opcode::Load:
  case Opcode::Store:
  case Opcode::Atomic:
    return I.Addresses.size() == 1 && !I.has("bulk") ? I.Op
                                                     : Opcode::OtherAccess;
  case Opcode::Nothing:
    if (I.has("sys"))
      return Opcode::SystemFence;
    return I.has("red") ? Opcode::Other : I.Op;
  case Opcode::PermuteBytes:
    return I.Name == "prmt.b32" ? I.Op : Opcode::Other;
  case Opcode::Compare:
    return I.HoldsIf && !I.has("and") && !I.has("or") && !I.has("xor")
               ? I.Op
               : Opcode::Other;
  default:
    if (!I.Addresses.empty())
      return Opcode::OtherAccess;
    return I.has("sat") || I.has("relu") ? Opcode::Other : I.Op;
  }
}

} // namespace

std::optional<Type> typeNamed(std::string_view Name) {
  if (Name == "pred")
    return Type{'p', 1};
  if (Name.starts_with("bf16"))
    return Type{0, Name == "bf16" ? 16U : 32U};
  if (Name.size() < 2 || !contains("busf", Name.substr(0, 1)))
    return std::nullopt;
  if (Name.substr(1) == "16x2")
    return Type{0, 32};
  const std::uint64_t Bits = parseNumber(Name.substr(1)).value_or(0);
  return Bits && Bits <= 128 ? std::optional<Type>({Name[0], unsigned(Bits)})
                             : std::nullopt;
}

bool Instruction::has(std::string_view Modifier) const {
  for (std::size_t At = 0; (At = Name.find('.', At)) != Name.npos;) {
    const std::string_view Rest = Name.substr(++At);
    if (Rest.substr(0, Rest.find_first_of(".:")) == Modifier)
      return true;
  }
  return false;
}

void decode(Instruction &I) {
  const std::vector<std::string_view> Parts = split(I.Name, '.');
  I.Op = opcodeNamed(Parts[0]);
  unsigned Types = 0;
  for (const std::string_view Part : Parts)
    if (const std::optional<Type> Named = typeNamed(Part)) {
      I.SourceTy = *Named;
      I.Ty = Types++ ? I.Ty : *Named;
    }
  if (I.Op == Opcode::Convert && Types != 2)
    I.Op = Opcode::Other;
  if (I.Op == Opcode::Compare && Parts.size() > 1)
    I.HoldsIf = outcomesNamed(Parts[1]);
  if (I.Op == Opcode::Multiply) {
    I.Wide = I.has("wide");
    I.High = I.has("hi");
  }
  if (!I.Addresses.empty() || I.Op == Opcode::ConvertAddress) {
    I.In = spaceOf(I);
    I.Synchronises = I.has("volatile") || I.has("sys") || I.has("exch");
    I.OnlyReads = I.has("load") || Parts[0] == "tex" || Parts[0] == "ldmatrix";
    I.CopiesToShared = I.Addresses.size() > 1 &&
                       I.Name.find(".shared") < I.Name.find(".global");
    I.Elements = I.has("v2") ? 2 : I.has("v4") ? 4 : I.has("v8") ? 8 : 1;
  }
  I.Op = refined(I);
}

} // namespace umguard::ptx
