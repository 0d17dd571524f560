// Where a project's text mentions its `__managed__` variables.

#ifndef UMGUARD_PASSES_INSTRUMENT_INVENTORY_H
#define UMGUARD_PASSES_INSTRUMENT_INVENTORY_H

#include "common/report/Report.h"

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace clang {
class ASTContext;
} // namespace clang

namespace umguard::instrument {

/// A token, where it is spelt in one of the user's files.
struct TokenSpan {
  std::string File;
  unsigned Offset = 0;
  unsigned Length = 0;

  auto operator<=>(const TokenSpan &) const = default;
};

struct Declaration {
  TokenSpan Name;
  TokenSpan Semicolon;
  /// The `]` of an array that is declared without its size.
  std::optional<TokenSpan> MissingBound;
  bool IsDefinition = false;

  auto operator<=>(const Declaration &) const = default;
};

struct Variable {
  std::string Name, QualifiedName;
  Location Loc;
  /// If false, it is an `extern` that no CUDA file has shown to be managed.
  bool IsManaged = false;
  bool IsStatic = false;
  std::uint64_t ArraySize = 0;
  std::set<Declaration> Declarations;
  /// Each `__managed__`, which may be in a macro.
  std::set<TokenSpan> Keywords;
  std::set<TokenSpan> Uses;
  /// The first reason why it cannot be converted.
  std::optional<Note> Obstacle;
};

/// What the host and device parses of all files show together.
struct Inventory {
  /// By a key that is the same in every file that shares the variable.
  std::map<std::string, Variable> Variables;
  /// Tokens in macros that, in some expansion, name something else.
  std::set<TokenSpan> OtherNames;
  /// The names that some parse has resolved. Others stand in inactive code.
  std::set<TokenSpan> Resolved;
  /// The names that the user declares for anything but a managed variable.
  std::set<std::string> OtherDeclarations;
  /// The strings that `#` made of arguments, at the outermost macro's call.
  std::set<Note> Quotes;
  /// The calls that expand `__FILE__` too. Such a string is part of a
  /// diagnostic, which speaks of the copy in any case.
  std::set<Location> Diagnostics;
  /// The names of calls that the support header stands in for.
  std::set<TokenSpan> RuntimeCalls;
  /// The `<<<` of each launch.
  std::set<TokenSpan> Launches;
  /// The initialiser of some global calls the user's code, which may launch a
  /// kernel before `main`.
  bool RunsCodeBeforeMain = false;
  /// The opening brace of each `main`.
  std::set<TokenSpan> MainBodies;
  /// A `main` is in C or comes from a macro, so it cannot be edited.
  bool HasUneditableMain = false;

  void add(clang::ASTContext &Context);
};

/// For a call such as `cudaSetDevice`: its stand-in's name in managed.h.
std::optional<std::string> standInFor(std::string_view Call);

} // namespace umguard::instrument

#endif
