// One run of Clang over one file.

#ifndef UMGUARD_PASSES_FRONTEND_PARSER_H
#define UMGUARD_PASSES_FRONTEND_PARSER_H

#include "passes/frontend/parse/Arguments.h"
#include "passes/frontend/Frontend.h"

#include "llvm/ADT/IntrusiveRefCntPtr.h"

#include <compare>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace umguard::frontend {

/// A file and an offset in it.
using TokenId = std::pair<std::string, unsigned>;

/// Names a function definition from one parse of a file to the next.
struct FunctionId {
  TokenId Place;
  std::string Name;

  auto operator<=>(const FunctionId &) const = default;
};

struct ParseJob {
  std::vector<std::string> Arguments;
  std::vector<std::string> ForcedIncludes;
  Side Compiled = Side::Host;
  llvm::vfs::FileSystem *Files = nullptr;
  /// `Files` has a precompiled header at `PreamblePath`.
  bool HasPreamble = false;
  /// Functions whose bodies are to be left out.
  std::set<FunctionId> Skipped;
  /// The names of declarations to take as `__host__ __device__`.
  std::set<TokenId> ForBothSides;
  /// See `Dialect::HostNamesDeviceCode`.
  bool HostNamesDeviceCode = false;
  /// Sets this file's static device variables apart from those of other files.
  std::string UniqueSuffix;
};

struct ParseError {
  /// The innermost place in the user's own code, if there is one.
  Location Loc;
  std::string Message;
  /// With its notes and source lines, as Clang prints it.
  std::string Rendered;
  /// A function that the parse could do without, and that holds the error or
  /// asked for the template that does. On the host side it is device code.
  std::optional<FunctionId> Culprit;
  /// The lines of the culprit, if the CPU may run it.
  std::optional<LineSpan> HostLines;
  /// The names of two declarations that may differ only in execution space.
  std::vector<TokenId> Mismatched;
  /// The name between the brackets, if a header was not found.
  std::string MissingHeader;
};

struct ParseResult {
  std::vector<ParseError> Errors;
  /// The file and its headers, system headers aside.
  std::set<std::string> UserFiles;
  Preprocessing Preprocessed;
  /// The precompiled header or the bitcode.
  std::string Output;
  /// The only error is a crash, which says nothing about the file.
  bool HasCrashed = false;
};

ParseResult precompile(const ParseJob &Job);

/// Calls `Visit` only if there are no errors.
ParseResult parseAndVisit(const ParseJob &Job, AstVisitor Visit);

/// The bitcode has the attributes and properties that Program.h lists.
ParseResult emitBitcode(const ParseJob &Job);

} // namespace umguard::frontend

#endif
