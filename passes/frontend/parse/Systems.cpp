#include "passes/frontend/parse/Systems.h"

#include "passes/frontend/parse/BuiltinHeaders.h"
#include "passes/frontend/parse/CudaSyntax.h"
#include "passes/text/LineIndex.h"
#include "passes/text/Scanner.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace umguard::frontend {
namespace {

/// `NAME=VALUE` for a macro that the system defines, and `NAME` for one that
/// this machine may define and the system does not.
constexpr StringLiteral WindowsMacros =
    "_WIN32=1 _WIN64=1 _MSC_VER=1938 _MSC_FULL_VER=193833130 _M_X64=100 "
    "_M_AMD64=100 _MSVC_LANG=__cplusplus _CPPUNWIND=1 _CPPRTTI=1 __linux__ "
    "__linux __gnu_linux__ __unix__ __unix __ELF__ __MINGW32__ __MINGW64__ "
    "__aarch64__ __ARM_NEON";
constexpr StringLiteral Aarch64Macros =
    "__aarch64__=1 __AARCH64EL__=1 __ARM_64BIT_STATE=1 __ARM_ARCH=8 "
    "__ARM_ARCH_ISA_A64=1 __ARM_NEON=1 __x86_64__ __x86_64 __amd64__ __amd64 "
    "__MMX__ __SSE__ __SSE2__";

SmallVector<StringRef, 0> macroTable(TargetSystem System) {
  if (!isForeign(System))
    return {};
  return to_vector<0>(split(
      System == TargetSystem::Windows ? WindowsMacros : Aarch64Macros, ' '));
}

/// The macros that tell `System` from this machine. Arm's are absent on
/// Windows, but so they are on most machines.
SmallVector<StringRef, 0> tellingMacros(TargetSystem System) {
  static const bool IsArm = Triple(sys::getDefaultTargetTriple()).isAArch64();
  SmallVector<StringRef, 0> Names;
  for (const StringRef Entry : macroTable(System))
    if (IsArm || !Aarch64Macros.contains((Entry + "=").str()))
      Names.push_back(Entry.split('=').first);
  return Names;
}

/// A cross compiler for Arm defines all that the real one does.
bool needsSwapping(const CompileCommand &Command) {
  return Command.System == TargetSystem::Windows ||
         (isForeign(Command.System) && !Command.IsCrossCompiled);
}

std::vector<ArrayRef<text::Token>>
bodiesThatUseGpu(ArrayRef<text::Token> Tokens) {
  std::vector<ArrayRef<text::Token>> Bodies;
  std::size_t Start = 0;
  unsigned Depth = 0;
  for (std::size_t At = 1; At < Tokens.size(); ++At) {
    if (Tokens[At].Text == "{" &&
        (Depth > 0 || is_contained({")", "const", "noexcept", "override"},
                                   Tokens[At - 1].Text))) {
      if (Depth++ == 0)
        Start = At;
    } else if (Tokens[At].Text == "}" && Depth > 0 && --Depth == 0) {
      if (const auto Body = Tokens.slice(Start, At - Start + 1); usesGpu(Body))
        Bodies.push_back(Body);
    }
  }
  return Bodies;
}

bool requiresApple(ArrayRef<text::Token> Directive) {
  auto Has = [&](StringRef Word) {
    return any_of(Directive,
                  [&](const text::Token &Next) { return Next.Text == Word; });
  };
  return Has("__APPLE__") && !Has("||") && !Has("!") && !Has("ifndef");
}

bool namesSystemMacro(ArrayRef<text::Token> Tokens, TargetSystem System) {
  return any_of(tellingMacros(System), [&](StringRef Name) {
    return any_of(Tokens, [&](const auto &Next) { return Next.Text == Name; });
  });
}

bool namesHint(ArrayRef<text::Token> Tokens) {
  return any_of(Tokens, [](const text::Token &Next) {
    return Next.Text.contains("MemPrefetch") || Next.Text.contains("MemAdvise");
  });
}

/// The macro that a line defines, if any.
StringRef definedBy(ArrayRef<text::Token> Line) {
  return text::directiveName(Line) == "define" && Line.size() > 2 ? Line[2].Text
                                                                  : "";
}

/// Those that stand for an attribute on some system, or configure its headers.
StringSet<> inertMacros(ArrayRef<text::Token> Tokens) {
  StringSet<> Inert{"", "NOMINMAX", "WIN32_LEAN_AND_MEAN", "_USE_MATH_DEFINES",
                    "_CRT_SECURE_NO_WARNINGS"};
  for (const ArrayRef<text::Token> Line : text::splitLines(Tokens))
    if (any_of(Line, [](const text::Token &Next) {
          return is_contained({"__declspec", "__attribute__", "__forceinline",
                               "__stdcall", "__cdecl"},
                              Next.Text);
        }))
      Inert.insert(definedBy(Line));
  return Inert;
}

bool hasEffect(ArrayRef<text::Token> Line, const StringSet<> &Inert) {
  const StringRef Directive = text::directiveName(Line);
  if (Directive == "include")
    return Line.size() > 2 && Line[2].Text.starts_with("\"");
  return Directive.empty() || !Inert.contains(definedBy(Line));
}

} // namespace

StringRef systemName(TargetSystem System) {
  return System == TargetSystem::Windows ? "Windows" : "aarch64";
}

StringRef crossHeadersPackage(TargetSystem System) {
  return System == TargetSystem::Windows ? "g++-mingw-w64-x86-64-posix"
                                         : "g++-aarch64-linux-gnu";
}

Triple tripleOf(const CompileCommand &Command) {
  if (!Command.IsCrossCompiled)
    return Triple(sys::getDefaultTargetTriple());
  return Triple(Command.System == TargetSystem::Windows
                    ? "x86_64-w64-windows-gnu"
                    : "aarch64-linux-gnu");
}

std::vector<std::string> systemFlags(const CompileCommand &Command,
                                     bool ForPreamble) {
  std::vector<std::string> Flags;
  const bool IsWindows = Command.System == TargetSystem::Windows;
  if (Command.IsCrossCompiled) {
    Flags.push_back("--target=" + tripleOf(Command).str());
    if (!Command.Sysroot.empty() &&
        sys::fs::exists(Command.Sysroot + "/usr/include/c++"))
      Flags.push_back("--sysroot=" + Command.Sysroot);
    // As with MSVC, `printf` is then the C library's and has no inline body.
    if (IsWindows)
      Flags.insert(Flags.end(), {"-D_UCRT", "-D__USE_MINGW_ANSI_STDIO=0"});
  } else if (Command.System == TargetSystem::Aarch64) {
    Flags.emplace_back("-funsigned-char");
  }
  if (ForPreamble || !needsSwapping(Command))
    return Flags;
  if (IsWindows)
    Flags.emplace_back("-fms-extensions");
  if (IsWindows && !Command.IsCrossCompiled)
    Flags.push_back(("-isystem" + BuiltinRoot + "/windows").str());
  for (const StringRef Entry : macroTable(Command.System))
    if (Entry.contains('='))
      Flags.push_back(("-D" + SwapPrefix + Entry).str());
  return Flags;
}

std::vector<std::string> swappedMacros(const CompileCommand &Command) {
  std::vector<std::string> Names;
  if (needsSwapping(Command))
    for (const StringRef Entry : macroTable(Command.System))
      Names.push_back(Entry.split('=').first.str());
  return Names;
}

bool mentionsSystem(StringRef Text, TargetSystem System) {
  return any_of(tellingMacros(System),
                [&](StringRef Name) { return Text.contains(Name); });
}

std::vector<SystemCode> codeBySystem(StringRef Text, TargetSystem System) {
  std::vector<SystemCode> Found;
  if (!mentionsSystem(Text, System))
    return Found;
  const text::LineIndex Lines(Text);
  const std::vector<text::Token> Tokens = text::scan(Text);
  const std::vector<ArrayRef<text::Token>> Bodies = bodiesThatUseGpu(Tokens);
  const StringSet<> Inert = inertMacros(Tokens);
  auto IsBesideGpuUse = [&](const text::Token &First) {
    return any_of(Bodies, [&](ArrayRef<text::Token> Body) {
      return Body.front().Offset < First.Offset &&
             First.Offset < Body.back().Offset;
    });
  };
  auto KindOf = [&](ArrayRef<text::Token> Line) {
    if (usesGpu(Line) && !namesHint(Line))
      return SystemCode::Needed;
    return usesGpu(Line) || (text::directiveName(Line).empty() &&
                             IsBesideGpuUse(Line.front()))
               ? SystemCode::BesideGpuUse
               : SystemCode::Elsewhere;
  };
  struct OpenIf {
    unsigned First, Branch;
    bool TestsSystem = false;
    bool IsForApple = false;
  };
  std::vector<OpenIf> Open;
  for (const ArrayRef<text::Token> Line : text::splitLines(Tokens)) {
    const StringRef Directive = text::directiveName(Line);
    const unsigned Number = Lines.lineOf(Line.front().Offset);
    if (Directive.starts_with("if"))
      Open.push_back({Number, Number});
    if (Open.empty())
      continue;
    if (Directive.starts_with("if") || Directive.starts_with("elif") ||
        Directive == "else") {
      Open.back().Branch = Number;
      Open.back().TestsSystem |= namesSystemMacro(Line, System);
      Open.back().IsForApple = requiresApple(Line);
    } else if (Directive == "endif") {
      Open.pop_back();
    } else if (any_of(Open, std::mem_fn(&OpenIf::TestsSystem)) &&
               none_of(Open, std::mem_fn(&OpenIf::IsForApple)) &&
               (usesGpu(Line) || hasEffect(Line, Inert))) {
      Found.push_back({Number, KindOf(Line), {}});
      for (const OpenIf &Around : Open)
        if (Around.TestsSystem)
          Found.back().Tests.emplace_back(Around.First, Around.Branch);
    }
  }
  return Found;
}

} // namespace umguard::frontend
