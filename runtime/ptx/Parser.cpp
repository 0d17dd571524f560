// Reads one function of a PTX module.

#include "runtime/ptx/Function.h"
#include "runtime/ptx/Tokens.h"
#include "runtime/support/Text.h"

#include <deque>
#include <string>
#include <unordered_map>
#include <unordered_set>

namespace umguard::ptx {
namespace {

using Base = Operand::Base;
using Name = std::string_view;

/// A literal such as 0f3F800000 gives its bits.
Operand literal(Name Token) {
  const std::string Digits(Token);
  if (contains(Token, "."))
    return {Base::Unknown};
  const bool IsReal = Token.size() > 2 && contains("fFdD", Token.substr(1, 1));
  return {.Offset = std::strtoull(Digits.c_str() + (IsReal ? 2 : 0), nullptr,
                                  IsReal ? 16 : 0)};
}

/// What a name that the function does not declare stands for.
Operand outerName(Name Token) {
  for (const auto &[Prefix, On] : {std::pair{"%tid.", Base::ThreadId},
                                   {"%ctaid.", Base::BlockId},
                                   {"%ntid.", Base::BlockSize},
                                   {"%nctaid.", Base::GridSize}})
    if (Token.starts_with(Prefix) && Token.back() >= 'x' && Token.back() <= 'z')
      return {.On = On, .Index = std::uint32_t(Token.back() - 'x')};
  if (Token == "WARP_SZ")
    return {.Offset = 32};
  if (Token == "%laneid")
    return {Base::Lane};
  return {Token.starts_with('%') || Token == "_" ? Base::Unknown
                                                 : Base::Symbol};
}

class Parser {
public:
  explicit Parser(Name Text) : In(Text) { Scopes.emplace_back(); }

  std::optional<Function> parse();

private:
  /// What lies between a pair of braces.
  struct Scope {
    Scope *Outer = nullptr;
    std::unordered_map<Name, Operand> Names = {};
    /// Such as "%r", for `%r<9>`. Each register gets its number on first use.
    std::unordered_set<Name> Families = {};
    std::unordered_map<Name, std::size_t> Labels = {};
    std::unordered_map<Name, std::vector<Name>> LabelLists = {};
  };
  struct Jump {
    std::size_t From;
    Name To;
    const Scope *Within;
  };

  Operand newRegister() { return {Base::Register, false, F.Registers++}; }
  Range declare(Base On, std::uint64_t &Used);
  void declareRegisters();
  std::vector<Range> declareList(Base On, std::uint64_t &Used);
  Operand lookUp(Name Token);
  Operand operand();
  void operands(std::vector<Operand> &Into, Name Close);
  void instruction(Instruction I);
  void statement();
  bool addTargets(Instruction &Branch, Name To, const Scope *Within) const;

  Tokens In;
  Function F;
  std::deque<Scope> Scopes;
  Scope *Current = nullptr;
  std::vector<Jump> Jumps;
  bool Failed = false;
};

/// Reads `.align 8 .b8 Name[16]`, and appends it to an area of `Used` bytes.
Range Parser::declare(Base On, std::uint64_t &Used) {
  std::uint64_t Alignment = 1, Bytes = 1;
  for (bool OfPointee = false; In.peek().starts_with('.');) {
    const Name Attribute = In.take().substr(1);
    OfPointee |= Attribute.starts_with("ptr");
    if (Attribute.ends_with("align")) {
      const std::uint64_t Asked = literal(In.take()).Offset;
      Alignment = std::max(Alignment, OfPointee ? 1 : Asked);
    } else if (const auto Ty =
                   typeNamed(Attribute.substr(0, Attribute.find('.')))) {
      Bytes *= Ty->bytes();
    } else if (Attribute == "v2" || Attribute == "v4") {
      Bytes *= Attribute[1] - '0';
    }
    OfPointee |= contains(Attribute, ".ptr");
  }
  Used = roundUp(Used, std::max(Alignment, Bytes));
  Current->Names[In.take()] = {.On = On, .Offset = Used};
  for (; In.accept("["); In.skipPast("]"))
    Bytes *= literal(In.peek()).Offset;
  Used += Bytes;
  return {Used - Bytes, Used};
}

void Parser::declareRegisters() {
  while (In.peek().starts_with('.'))
    Failed |= In.take().starts_with(".v");
  do {
    const Name Each = In.take();
    if (In.accept("<")) {
      Current->Families.insert(Each);
      In.skipPast(">");
    } else {
      Current->Names[Each] = newRegister();
    }
  } while (In.accept(","));
}

std::vector<Range> Parser::declareList(Base On, std::uint64_t &Used) {
  std::vector<Range> Slots;
  if (!In.accept("("))
    return Slots;
  for (; In.accept(".param"); In.accept(","))
    Slots.push_back(declare(On, Used));
  Failed |= !In.accept(")");
  return Slots;
}

Operand Parser::lookUp(Name Token) {
  const Name Family = Token.substr(0, Token.find_last_not_of("0123456789") + 1);
  for (Scope *S = Current; S; S = S->Outer) {
    if (const auto Found = S->Names.find(Token); Found != S->Names.end())
      return Found->second;
    if (S->Families.contains(Family))
      return S->Names[Token] = newRegister();
  }
  return outerName(Token);
}

Operand Parser::operand() {
  const bool Negated = In.accept("!"), Minus = In.accept("-");
  const Name Token = In.take();
  if (Token.empty() || contains("()[]{},;", Token)) {
    Failed = true;
    return {};
  }
  Operand Read = std::isdigit(static_cast<unsigned char>(Token[0]))
                     ? literal(Token)
                     : lookUp(Token);
  Read.Negated = Negated;
  Read.Offset = Minus ? -Read.Offset : Read.Offset;
  if (In.accept("+") || In.peek() == "-") {
    const Operand More = operand();
    Failed |= More.On != Base::Zero;
    Read.Offset += More.Offset;
  }
  return Read;
}

/// Reads up to `Close`, with the elements of vectors one by one.
void Parser::operands(std::vector<Operand> &Into, Name Close) {
  for (; !Failed && !In.accept(Close); In.accept(","))
    if (In.accept("{"))
      operands(Into, "}");
    else
      Into.push_back(operand());
}

void Parser::instruction(Instruction I) {
  const Name Mnemonic = I.Name.substr(0, I.Name.find('.'));
  if (Mnemonic == "bra" || Mnemonic == "brx") {
    if (Mnemonic == "brx") {
      I.Sources.push_back(operand());
      In.accept(",");
    }
    Jumps.push_back({F.Body.size(), In.take(), Current});
    In.skipPast(";");
  } else if (Mnemonic == "call") {
    if (In.accept("(")) {
      operands(I.Results, ")");
      In.accept(",");
    }
    I.Callee = In.take();
    if (In.accept(",") && In.accept("("))
      operands(I.Sources, ")");
    In.skipPast(";");
  } else {
    for (bool First = true; !Failed && !In.accept(";");
         First = In.accept("|")) {
      In.accept(",");
      std::vector<Operand> &Into = First ? I.Results : I.Sources;
      if (In.accept("[")) {
        I.Addresses.push_back(operand());
        In.accept(",");
        operands(I.Sources, "]");
      } else if (In.accept("{")) {
        operands(Into, "}");
      } else {
        Into.push_back(operand());
      }
    }
  }
  decode(I);
  F.Body.push_back(std::move(I));
}

void Parser::statement() {
  Instruction I;
  if (In.accept("@"))
    I.Guard = operand();
  const Name First = I.Name = In.take();
  if (First == "{") {
    Current = &Scopes.emplace_back(Scope{Current});
  } else if (First == "}") {
    Current = Current->Outer;
  } else if (In.accept(":")) {
    if (!In.accept(".branchtargets"))
      Current->Labels[First] = F.Body.size();
    else
      do
        Current->LabelLists[First].push_back(In.take());
      while (In.accept(","));
  } else if (First.starts_with('.')) {
    std::uint64_t Unused = 0;
    if (First.starts_with(".reg"))
      declareRegisters();
    else if (First == ".local" || First == ".param")
      declare(Base::Frame, F.FrameBytes);
    else if (First == ".shared")
      declare(Base::SharedVariable, Unused);
    In.skipPast(";");
  } else if (First.empty()) {
    Failed = true;
  } else if (First != ";") {
    instruction(std::move(I));
  }
}

bool Parser::addTargets(Instruction &Branch, Name To,
                        const Scope *Within) const {
  for (const Scope *S = Within; S; S = S->Outer) {
    if (const auto Label = S->Labels.find(To); Label != S->Labels.end()) {
      Branch.Targets.push_back(Label->second);
      return true;
    }
    if (const auto List = S->LabelLists.find(To);
        List != S->LabelLists.end() && Branch.Targets.empty())
      return std::ranges::all_of(List->second, [&](Name Each) {
        return Each != To && addTargets(Branch, Each, S);
      });
  }
  return false;
}

std::optional<Function> Parser::parse() {
  Scope *const Outermost = Current = &Scopes.front();
  const bool IsKernel = In.take() == ".entry";
  F.Results = declareList(Base::Frame, F.FrameBytes);
  In.take();
  std::uint64_t ArgumentBytes = 0;
  F.Parameters = IsKernel ? declareList(Base::KernelParameters, ArgumentBytes)
                          : declareList(Base::Frame, F.FrameBytes);
  while (!In.peek().empty() && In.peek() != "{")
    In.take();
  do
    statement();
  while (!Failed && Current != Outermost);
  for (const Jump &Each : Jumps)
    Failed |= !addTargets(F.Body[Each.From], Each.To, Each.Within);
  return Failed ? std::nullopt : std::optional(std::move(F));
}

} // namespace

std::optional<Function> parseFunction(std::string_view Text) {
  return Parser(Text).parse();
}

} // namespace umguard::ptx
