// Reads the PTX that nvcc writes.

#include "runtime/ptx/Tokens.h"
#include "test/standin/ptx/Module.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <optional>
#include <stdexcept>

namespace standin::ptx {
namespace {

using Symbols = std::map<std::string, Operand, std::less<>>;

/// Throws where the PTX is not as expected.
struct Tokens : umguard::ptx::Tokens {
  using Lenient = umguard::ptx::Tokens;
  using Lenient::Lenient;

  std::string_view take() {
    if (peek().empty())
      throw std::runtime_error("the PTX ends too early");
    return Lenient::take();
  }

  void expect(std::string_view Token) {
    if (!accept(Token))
      throw std::runtime_error("expected '" + std::string(Token) +
                               "' in the PTX, but found '" +
                               std::string(peek()) + "'");
  }
};

bool isNumber(std::string_view Token) {
  return !Token.empty() && Token[0] >= '0' && Token[0] <= '9';
}

/// A floating-point literal, such as 0f3F800000, gives its bits.
Word numberOf(std::string_view Token) {
  const std::string Digits(Token);
  if (Digits.size() > 2 && std::strchr("fFdD", Digits[1]))
    return std::stoull(Digits.substr(2), nullptr, 16);
  return std::stoull(Digits, nullptr, 0);
}

std::optional<Type> typeOf(std::string_view Name) {
  if (Name == "pred")
    return Type{'p', 1};
  if (Name.size() < 2 || !std::strchr("busf", Name[0]) ||
      Name.find_first_not_of("0123456789", 1) != std::string_view::npos)
    return std::nullopt;
  return Type{Name[0], static_cast<unsigned>(numberOf(Name.substr(1)))};
}

const Symbols &fixedSymbols() {
  static const Symbols Fixed = [] {
    Symbols S = {{"_", {Sink}},
                 {"%laneid", {LaneId}},
                 {"%warpid", {WarpId}},
                 {"WARP_SZ", {Zero, 32}}};
    for (auto [Name, First] : {std::pair{"%tid.", ThreadId},
                               {"%ntid.", BlockSize},
                               {"%ctaid.", BlockId},
                               {"%nctaid.", GridSize}})
      for (unsigned Axis = 0; Axis < 3; ++Axis)
        S[std::string(Name) + "xyz"[Axis]] = {First + Axis};
    return S;
  }();
  return Fixed;
}

struct Declaration {
  std::string Name;
  std::size_t Alignment = 1, ElementSize = 1, Count = 1;
  bool Managed = false;

  /// Appends the variable to an area of `Used` bytes.
  Slot placeIn(std::size_t &Used) const {
    const std::size_t Offset = (Used + Alignment - 1) / Alignment * Alignment;
    Used = Offset + ElementSize * Count;
    return {Offset, ElementSize * Count};
  }
};

class Parser {
public:
  Parser(std::string_view Text, const Placer &Place, Module &M)
      : In(Text), Place(Place), M(M), Globals(fixedSymbols()) {}

  void parseModule() {
    while (!In.peek().empty()) {
      const std::string_view Directive = In.take();
      if (Directive == ".entry" || Directive == ".func")
        parseFunction(Directive == ".entry");
      else if (Directive == ".global" || Directive == ".const")
        parseGlobal();
      else if (Directive == ".shared")
        parseShared();
      else if (Directive == ".section")
        In.skipPast("}");
    }
  }

private:
  Declaration parseDeclaration() {
    Declaration D;
    bool OfPointee = false;
    while (In.peek().starts_with('.')) {
      const std::string_view Attribute = In.take().substr(1);
      if (Attribute == "align") {
        const Word Alignment = numberOf(In.take());
        D.Alignment = OfPointee ? D.Alignment : Alignment;
      } else if (Attribute == "attribute") {
        D.Managed = true;
        In.skipPast(")");
      } else if (const auto Ty = typeOf(Attribute)) {
        D.ElementSize = Ty->Bits / 8;
        D.Alignment = std::max(D.Alignment, D.ElementSize);
      }
      OfPointee |= Attribute.starts_with("ptr");
    }
    D.Name = In.take();
    while (In.accept("[")) {
      D.Count *= In.peek() == "]" ? 0 : numberOf(In.take());
      In.expect("]");
    }
    return D;
  }

  void parseGlobal() {
    const Declaration D = parseDeclaration();
    Variable V{D.Name, std::vector<std::byte>(D.ElementSize * D.Count),
               D.Managed};
    if (In.accept("="))
      for (std::size_t At = 0; In.peek() != ";";) {
        if (In.accept("{") || In.accept("}") || In.accept(","))
          continue;
        const Word Value = parseInitialValue();
        V.Contents.resize(std::max(V.Contents.size(), At + D.ElementSize));
        std::memcpy(&V.Contents[At], &Value, D.ElementSize);
        At += D.ElementSize;
      }
    In.expect(";");
    Globals[D.Name] = {Zero, Place(V)};
  }

  /// Also reads `generic(x)`, and `0xFF00(x)`, which is one byte of an address.
  Word parseInitialValue() {
    const bool Generic = In.accept("generic");
    Word Value = Generic ? 0 : parseOperand().Offset;
    if (!In.accept("("))
      return Value;
    const Word Inner = parseInitialValue();
    In.expect(")");
    Value = Generic ? Inner : (Inner & Value) / (Value & -Value);
    return In.accept("+") ? Value + numberOf(In.take()) : Value;
  }

  void parseShared() {
    const Declaration D = parseDeclaration();
    In.expect(";");
    Globals[D.Name] = D.Count ? Operand{Zero, D.placeIn(M.SharedSize).Offset}
                              : Operand{DynamicShared};
  }

  Slot parseLocal(Function &F) {
    const Declaration D = parseDeclaration();
    const Slot S = D.placeIn(F.FrameSize);
    Locals[D.Name] = {FrameBase, S.Offset};
    return S;
  }

  std::vector<Slot> parseParameters(Function &F) {
    std::vector<Slot> Slots;
    if (In.accept("("))
      while (!In.accept(")")) {
        Slots.push_back(parseLocal(F));
        In.accept(",");
      }
    return Slots;
  }

  void parseFunction(bool IsKernel) {
    Locals.clear();
    Function F;
    F.IsKernel = IsKernel;
    if (const std::vector<Slot> Results = parseParameters(F); !Results.empty())
      F.Result = Results[0];
    F.Name = In.take();
    F.Parameters = parseParameters(F);
    Function *&Known = Functions[F.Name];
    if (!Known)
      Known = &M.Functions.emplace_back(F);
    Globals[F.Name] = {Zero, reinterpret_cast<Word>(Known)};
    while (In.peek() != "{" && In.peek() != ";")
      In.take();
    if (In.take() == "{") {
      parseBody(F);
      *Known = std::move(F);
    }
  }

  void parseRegisters(Function &F) {
    while (In.peek().starts_with('.'))
      In.take();
    do {
      const std::string Name(In.take());
      if (!In.accept("<")) {
        Locals[Name] = {F.Registers++};
        continue;
      }
      for (Word N = 0, Count = numberOf(In.take()); N < Count; ++N)
        Locals[Name + std::to_string(N)] = {F.Registers++};
      In.expect(">");
    } while (In.accept(","));
    In.expect(";");
  }

  void parseBody(Function &F) {
    std::map<std::string_view, Word> Labels;
    Jumps.clear();
    for (unsigned Depth = 1; Depth;) {
      const std::string_view Token = In.take();
      if (Token == "{" || Token == "}")
        Depth += Token == "{" ? 1 : -1;
      else if (Token == ".reg")
        parseRegisters(F);
      else if (Token == ".local" || Token == ".param")
        parseLocal(F);
      else if (Token == ".shared")
        parseShared();
      else if (Token.starts_with('.'))
        In.skipPast(";");
      else if (In.accept(":"))
        Labels[Token] = F.Body.size();
      else if (Token != ";")
        F.Body.push_back(parseInstruction(Token, F.Body.size()));
    }
    for (auto [From, Label] : Jumps)
      F.Body[From].Sources = {{Zero, Labels.at(Label)}};
  }

  /// An unknown name, such as `%clock`, sets `Unknown`.
  Operand parseOperand() {
    const bool Negative = In.accept("-");
    const std::string_view Token = In.take();
    if (isNumber(Token))
      return {Zero, Negative ? -numberOf(Token) : numberOf(Token)};
    for (const Symbols *Scope : {&Locals, &Globals})
      if (auto Found = Scope->find(Token); Found != Scope->end()) {
        Operand O = Found->second;
        if (In.accept("+"))
          O.Offset += parseOperand().Offset;
        return O;
      }
    Unknown = true;
    return {};
  }

  /// Reads up to a comma outside brackets, and flattens vectors.
  void parseGroup(std::vector<Operand> &Into) {
    for (unsigned Depth = 0; In.peek() != ";";) {
      if (In.accept("{") || In.accept("[") || In.accept("("))
        ++Depth;
      else if (In.accept("}") || In.accept("]") || In.accept(")"))
        --Depth;
      else if (In.accept(",")) {
        if (Depth == 0)
          return;
      } else if (!In.accept("|"))
        Into.push_back(parseOperand());
    }
  }

  static void readModifiers(Instruction &I) {
    for (std::string_view Rest = I.Name; !Rest.empty();) {
      const std::size_t Dot = std::min(Rest.find('.'), Rest.size() - 1);
      if (const auto Ty = typeOf(Rest.substr(0, Rest.find('.')))) {
        I.Ty = I.Ty.Bits ? I.Ty : *Ty;
        I.SourceTy = *Ty;
      }
      Rest.remove_prefix(Dot + 1);
    }
    if (I.has("shared"))
      I.In = Space::Shared;
    else if (I.has("local") || I.has("param"))
      I.In = Space::Local;
  }

  Instruction parseInstruction(std::string_view First, std::size_t Index) {
    Instruction I;
    if (First == "@") {
      I.GuardValue = !In.accept("!");
      I.Guard = parseOperand().Register;
      First = In.take();
    }
    I.Name = First;
    readModifiers(I);
    decode(I);
    Unknown = false;
    if (I.Op == Opcode::Branch)
      Jumps.emplace_back(Index, In.take());
    const bool HasResult = I.Op == Opcode::Call
                               ? In.peek() == "("
                               : In.peek() != "[" && !First.starts_with("bar");
    if (HasResult)
      parseGroup(I.Results);
    while (!In.accept(";"))
      parseGroup(I.Sources);
    // An indirect call ends with the label of its prototype.
    if (Unknown && I.Op != Opcode::Call)
      I.Op = Opcode::Unsupported;
    return I;
  }

  Tokens In;
  const Placer &Place;
  Module &M;
  Symbols Globals, Locals;
  std::map<std::string, Function *> Functions;
  std::vector<std::pair<std::size_t, std::string_view>> Jumps;
  bool Unknown = false;
};

} // namespace

void parse(std::string_view Text, const Placer &Place, Module &Into) {
  Parser(Text, Place, Into).parseModule();
}

} // namespace standin::ptx
