#include "runtime/stacks/Signatures.h"

#include "runtime/support/Text.h"

#include <cstdlib>

#include <cxxabi.h>

namespace umguard {
namespace {

/// Calls `Visit` with the index of each character outside all brackets. An
/// outermost opening bracket counts as outside.
template <typename Fn> void forEachOuter(std::string_view Text, Fn Visit) {
  int Depth = 0;
  for (std::size_t I = 0; I < Text.size(); ++I) {
    if (Depth == 0)
      Visit(I);
    if (contains("(<[{", Text.substr(I, 1)))
      ++Depth;
    else if (contains(")>]}", Text.substr(I, 1)) && Depth > 0)
      --Depth;
  }
}

std::size_t parameterListStart(std::string_view Signature) {
  std::size_t Start = Signature.size();
  forEachOuter(Signature, [&](std::size_t I) {
    if (Signature[I] == '(' && !Signature.substr(I).starts_with("(anonymous "))
      Start = I;
  });
  return Start;
}

} // namespace

std::string_view identifier(std::string_view Signature) {
  const std::string_view Name = functionName(Signature);
  std::size_t Start = 0;
  forEachOuter(Name, [&](std::size_t I) {
    if (Name[I] == ':')
      Start = I + 1;
  });
  return Name.substr(Start, Name.find('<', Start) - Start);
}

std::string demangle(const char *Name) {
  if (!std::string_view(Name).starts_with("_Z"))
    return Name;
  char *Plain = abi::__cxa_demangle(Name, nullptr, nullptr, nullptr);
  std::string Result = Plain ? Plain : Name;
  std::free(Plain);
  return Result;
}

// The parts of the name are mangled as in C++, and a version tag follows them:
// _ZN8__main__4stepB2v1B96cw51cXTLSUwv...E5ArrayIfLi1E1C7mutable7alignedE
std::string numbaFunctionName(std::string_view Symbol) {
  if (!Symbol.starts_with("_ZN"))
    return {};
  Symbol.remove_prefix(3);
  auto TakePart = [&] {
    const std::size_t Digits =
        std::min(Symbol.find_first_not_of("0123456789"), Symbol.size());
    const std::string_view Part = Symbol.substr(
        Digits, parseNumber(Symbol.substr(0, Digits)).value_or(0));
    Symbol.remove_prefix(Digits + Part.size());
    return Part;
  };
  std::string Name;
  for (std::string_view Part; !(Part = TakePart()).empty();)
    // "_3clocals_3e" is how Numba spells "<locals>".
    if (Part != "cudapy" && Part != "__main__" && Part != "_3clocals_3e")
      Name.append(Name.empty() ? "" : ".").append(Part);
  if (!Symbol.starts_with('B'))
    return {};
  Symbol.remove_prefix(1);
  const std::string_view Tag = TakePart();
  return Tag.starts_with('v') && parseNumber(Tag.substr(1)) ? Name : "";
}

std::string_view functionName(std::string_view Signature) {
  const std::string_view Head =
      Signature.substr(0, parameterListStart(Signature));
  std::size_t Start = 0;
  forEachOuter(Head, [&](std::size_t I) {
    if (Head[I] == ' ' && !Head.substr(0, I).ends_with("operator"))
      Start = I + 1;
  });
  return Head.substr(Start);
}

std::string abbreviate(std::string_view Name) {
  constexpr std::size_t LongestKept = 80;
  if (Name.size() <= LongestKept)
    return std::string(Name);
  std::string Short;
  forEachOuter(Name, [&](std::size_t I) {
    Short += Name[I];
    if (const std::size_t Kind = std::string_view("(<[{").find(Name[I]);
        Kind != Name.npos)
      Short.append("...").push_back(")>]}"[Kind]);
  });
  return Short;
}

std::vector<std::string_view> parameterTypes(std::string_view Signature) {
  const std::size_t Open = parameterListStart(Signature);
  if (Open + 2 >= Signature.size() || !Signature.ends_with(')'))
    return {};
  const std::string_view List =
      Signature.substr(Open + 1, Signature.size() - Open - 2);
  std::vector<std::string_view> Types;
  std::size_t Start = 0;
  forEachOuter(List, [&](std::size_t I) {
    if (List[I] != ',')
      return;
    Types.push_back(trim(List.substr(Start, I - Start)));
    Start = I + 1;
  });
  Types.push_back(trim(List.substr(Start)));
  return Types;
}

} // namespace umguard
