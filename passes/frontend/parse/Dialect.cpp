#include "passes/frontend/parse/Dialect.h"

#include "passes/frontend/parse/CompilerMacros.h"
#include "passes/text/SourceText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <algorithm>
#include <functional>

using namespace llvm;

namespace umguard::frontend {
namespace {

/// Splits text into words and single punctuators, past comments and literals.
class Scanner {
public:
  explicit Scanner(StringRef Text) : Rest(Text) {}

  /// Empty at the end.
  StringRef next() {
    while (!(Rest = Rest.ltrim()).empty()) {
      if (Rest.starts_with("//"))
        skipPast("\n");
      else if (Rest.consume_front("/*"))
        skipPast("*/");
      else if (Rest.front() == '"' || Rest.front() == '\'')
        skipLiteral();
      else
        return takeToken();
    }
    return {};
  }

private:
  void skipPast(StringRef End) { Rest = Rest.split(End).second; }

  void skipLiteral() {
    std::size_t I = 1;
    while (I < Rest.size() && Rest[I] != Rest.front() && Rest[I] != '\n')
      I += Rest[I] == '\\' ? 2 : 1;
    Rest = Rest.substr(I + 1);
  }

  StringRef takeToken() {
    const bool IsNumber = isDigit(Rest.front());
    StringRef Token = Rest.take_while(
        [&](char C) { return isWordCharacter(C) || (IsNumber && C == '\''); });
    if (Token.empty())
      Token = Rest.take_front();
    Rest = Rest.drop_front(Token.size());
    if (is_contained({"R", "LR", "uR", "UR", "u8R"}, Token) &&
        Rest.consume_front("\""))
      skipPast((")" + Rest.take_front(17).split('(').first + "\"").str());
    return Token;
  }

  StringRef Rest;
};

/// The length of three `Bracket`s with only space between them, or 0.
std::size_t tripleLength(StringRef Text, char Bracket) {
  StringRef Rest = Text;
  for (int I = 0; I < 3; ++I)
    if (!(Rest = Rest.ltrim()).consume_front(StringRef(&Bracket, 1)))
      return 0;
  return Text.size() - Rest.size();
}

/// The arguments, or the end of a macro that leaves them to its user.
bool mayFollowLaunch(StringRef Text) {
  const StringRef Line = Text.split('\n').first.split("//").first;
  return Text.ltrim(" \t\r\n\\").starts_with("(") || Line.trim().empty();
}

void closeLaunchBrackets(std::string &Text) {
  Scanner Tokens(Text);
  bool InLaunch = false;
  for (StringRef Previous, Token; !(Token = Tokens.next()).empty();
       Previous = Token) {
    InLaunch &= Token != ";";
    const bool MayOpen = Token == "<" && Previous != "operator";
    if (!MayOpen && !(InLaunch && Token == ">"))
      continue;
    const char Bracket = Token.front();
    const std::size_t Offset = Token.data() - Text.data();
    StringRef From = StringRef(Text).substr(Offset);
    const std::size_t Length = tripleLength(From, Bracket);
    if (Length == 0 || (!MayOpen && !mayFollowLaunch(From.substr(Length))))
      continue;
    InLaunch = true;
    std::stable_partition(&Text[Offset], &Text[Offset] + Length,
                          [&](char C) { return C == Bracket; });
  }
}

void renameCompilerMacros(StringRef Path, std::string &Text) {
  bool IsChecked = false;
  Scanner Tokens(Text);
  for (StringRef Token; !(Token = Tokens.next()).empty();) {
    const std::string Alias = aliasOfMacro(Token);
    if (Alias.empty())
      continue;
    if (!std::exchange(IsChecked, true) && needsRealMacros(Path))
      return;
    copy(Alias, &Text[Token.data() - Text.data()]);
  }
}

constexpr StringLiteral RemovedProperties[] = {
    "clockRate",
    "memoryClockRate",
    "computeMode",
    "deviceOverlap",
    "kernelExecTimeoutEnabled",
    "maxTexture1DLinear",
    "singleToDoublePrecisionPerfRatio",
    "cooperativeMultiDeviceLaunch"};

void restoreDeviceProperties(std::string &Text) {
  const std::size_t Begin = Text.find("__device_builtin__ cudaDeviceProp");
  const std::size_t End = Text.find("\n};", Begin);
  if (End == std::string::npos)
    return;
  StringRef Struct = StringRef(Text).slice(Begin, End);
  std::string Fields;
  for (StringRef Name : RemovedProperties)
    if (!Struct.contains((" " + Name + ";").str()))
      Fields += ("int " + Name + "; ").str();
  Text.insert(End + 1, Fields);
}

/// Puts the directive inside the header's own guard, which ends the file.
void includeAtEnd(std::string &Text, StringRef Guard, StringRef Header) {
  const std::size_t End = Text.rfind("#endif");
  if (End != std::string::npos && StringRef(Text).contains(Guard))
    Text.insert(End, ("#include <umguard/compat/" + Header + ">\n").str());
}

/// With -1, libstdc++ stops promising that `std::string` is in its library.
void instantiateStrings(std::string &Text) {
  constexpr StringLiteral Macro = "define _GLIBCXX_EXTERN_TEMPLATE ";
  if (std::size_t At = Text.find(Macro.str() + "1"); At != std::string::npos)
    Text.insert(At + Macro.size(), "-");
}

/// To nvcc `threadIdx` is a plain struct. A copy of Clang's reads the same.
void allowCopiesOfIndices(std::string &Text) {
  constexpr StringLiteral Use = "  __CUDA_DISALLOW_BUILTINVAR_ACCESS(__cuda";
  for (std::size_t At; (At = Text.find(Use)) != std::string::npos;)
    Text.replace(At, 2, "//");
}

constexpr StringLiteral BoostEnumeration = "_mixture_enum.hpp";

/// Older releases of Boost step out of the range of three enumerations in
/// constant expressions, which is legal only if they have a fixed type.
void fixEnumerationType(StringRef Name, std::string &Text) {
  const std::string Head = ("enum " + sys::path::stem(Name)).str();
  const std::size_t At = Text.find(Head);
  if (At != std::string::npos &&
      StringRef(Text).substr(At + Head.size()).ltrim().starts_with("{"))
    Text.insert(At + Head.size(), " : int");
}

StringRef textFrom(StringRef Text, const Location &Loc) {
  for (unsigned Line = 1; Line < Loc.Line && !Text.empty(); ++Line)
    Text = Text.substr(Text.find('\n')).substr(1);
  return Text.substr(Loc.Column - 1);
}

/// Turns `Part` of `Text` into white space. False if it was that already.
bool blank(std::string &Text, StringRef Part) {
  if (Part.trim().empty())
    return false;
  char *Begin = &Text[Part.data() - Text.data()];
  std::replace_if(Begin, Begin + Part.size(), std::not_fn(isSpace), ' ');
  return true;
}

} // namespace

void adaptUserSource(StringRef Path, std::string &Text) {
  closeLaunchBrackets(Text);
  renameCompilerMacros(Path, Text);
}

bool isPatchedHeader(StringRef Path) {
  return Path.ends_with(BoostEnumeration) ||
         is_contained({"driver_types.h", "cuda_runtime_api.h", "cuda.h",
                       "c++config.h", "__clang_cuda_builtin_vars.h"},
                      sys::path::filename(Path));
}

void patchSystemHeader(StringRef Path, std::string &Text) {
  StringRef Name = sys::path::filename(Path);
  if (Name == "driver_types.h")
    restoreDeviceProperties(Text);
  else if (Name == "cuda_runtime_api.h")
    includeAtEnd(Text, "#define __CUDA_RUNTIME_API_H__", "runtime.h");
  else if (Name == "cuda.h")
    includeAtEnd(Text, "#define __cuda_cuda_h__", "driver.h");
  else if (Name == "c++config.h")
    instantiateStrings(Text);
  else if (Name == "__clang_cuda_builtin_vars.h")
    allowCopiesOfIndices(Text);
  else if (Name.ends_with(BoostEnumeration))
    fixEnumerationType(Name, Text);
}

bool dropUnrollPragmas(std::string &Text) {
  bool Dropped = false;
  for (StringRef Line : split(Text, '\n')) {
    Scanner Tokens(Line);
    if (Tokens.next() == "#" && Tokens.next() == "pragma" &&
        Tokens.next() == "unroll")
      Dropped |= blank(Text, Line.split("/*").first);
  }
  return Dropped;
}

bool narrowCharacter(std::string &Text, const Location &Literal) {
  StringRef Rest = textFrom(Text, Literal);
  if (!Rest.consume_front("'") || Rest.find('\'') < 2 || !Rest.contains('\''))
    return false;
  blank(Text, Rest.take_front(Rest.find('\'') + 1));
  Text.replace(Rest.data() - Text.data(), 2, "?'");
  return true;
}

bool emptyDeviceLambda(std::string &Text, const Location &Inside) {
  const char *Place = textFrom(Text, Inside).data();
  Scanner Tokens(Text);
  for (StringRef Previous, Token; !(Token = Tokens.next()).empty();
       Previous = Token) {
    if (Previous != "]" || Token != "__device__")
      continue;
    while (!Token.empty() && Token != "{" && Token != ";" &&
           Token != "__host__")
      Token = Tokens.next();
    const char *Begin = Token.end();
    int Depth = Token == "{";
    while (Depth > 0 && !(Token = Tokens.next()).empty())
      Depth += (Token == "{") - (Token == "}");
    if (Token == "}" && Begin <= Place && Place <= Token.begin())
      return blank(Text, StringRef(Begin, Token.begin() - Begin));
  }
  return false;
}

std::vector<unsigned> linesThatUseGpu(StringRef Text, unsigned First,
                                      unsigned Last) {
  std::vector<unsigned> Lines;
  unsigned Line = 1;
  const char *Counted = Text.data();
  Scanner Tokens(Text);
  for (StringRef Token; Line <= Last && !(Token = Tokens.next()).empty();) {
    Line +=
        std::count(std::exchange(Counted, Token.data()), Token.data(), '\n');
    const StringRef After(Token.end(), Text.end() - Token.end());
    StringRef Name = Token;
    const bool IsCall =
        (Name.consume_front("cuda") || Name.consume_front("cu")) &&
        !Name.empty() && isUpper(Name.front()) &&
        After.ltrim().starts_with("(");
    if ((IsCall || (Token == "<" && After.starts_with("<<"))) &&
        First <= Line && Line <= Last && !is_contained(Lines, Line))
      Lines.push_back(Line);
  }
  return Lines;
}

bool usesDeviceSyntax(StringRef Text) {
  Scanner Tokens(Text);
  for (StringRef Token; !(Token = Tokens.next()).empty();)
    if (Token == "__global__" ||
        (Token == "<" &&
         Text.substr(Token.data() - Text.data()).starts_with("<<<")))
      return true;
  return false;
}

} // namespace umguard::frontend
