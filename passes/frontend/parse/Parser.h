// One run of Clang over one file.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_PARSER_H
#define UMGUARD_PASSES_FRONTEND_PARSE_PARSER_H

#include "passes/frontend/parse/Arguments.h"
#include "passes/frontend/parse/Unit.h"

#include <compare>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace umguard::frontend {

/// A file and an offset in it.
using TokenId = std::pair<std::string, unsigned>;

/// Names one token that the parser sees: where it is spelt, and then where each
/// macro that led to it is.
using TokenPath = std::vector<TokenId>;

/// Tokens that the parser gets around some of the user's, with spaces between
/// them. The text itself cannot grow, because edits rely on its offsets.
struct Insertion {
  TokenPath First;
  std::string Before;
  TokenPath Last;
  std::string After;

  bool operator==(const Insertion &) const = default;
};

/// Names a function definition from one parse of a file to the next.
struct FunctionId {
  TokenId Place;
  std::string Name;

  auto operator<=>(const FunctionId &) const = default;
};

/// nvcc merges the execution spaces of a function's declarations, where Clang
/// wants them equal. These are the names of the declarations that differ.
struct SpaceOverrides {
  /// If it spells no space, it takes that of the declaration before it.
  std::set<TokenId> Inherited;
  /// It is read as `__host__ __device__`.
  std::set<TokenId> ForBothSides;
};

/// The known causes of errors in code that nvcc accepts.
enum class Symptom : std::uint8_t {
  Other,
  MissingHeader,
  UndeclaredName,
  /// Thrust, CUB or libcu++ refuse the `-std`.
  OldStandard,
  /// The arguments do not fit, as with a signature from before CUDA 13.
  OldCall,
  TextureReference,
  BadUnroll,
  WideCharacter,
  /// A PTX register with one percent sign, as in `asm("mov %0, %laneid;")`.
  BareRegister,
  /// As in `int a[n] = {0}`.
  InitialisedVla,
  /// A `__shared__` variable has a constructor.
  ConstructedShared,
  /// A template's definition repeats a default argument.
  RepeatedDefault,
  /// Not the file's fault: umguard crashed.
  Crash,
};

/// A function whose body the parse could do without.
struct Culprit {
  FunctionId Id;
  /// The lines of its body, if the CPU may run it.
  std::optional<LineSpan> HostLines = {};
  /// It is a host template, and may be left out only if nothing instantiates
  /// it.
  bool MustBeUnused = false;
  /// It is host code, which a header that is absent has broken.
  bool LacksHeader = false;
};

struct ParseError {
  /// The innermost place in the user's own code, if there is one.
  Location Loc;
  std::string Message;
  /// With its notes and source lines, as Clang prints it.
  std::string Rendered;
  Symptom Kind = Symptom::Other;
  /// It may go away if host code can see `__device__` functions.
  bool MayNeedDeviceCode = false;
  /// The function that holds the error, or asked for the template that does.
  std::optional<Culprit> Blamed;
  /// The names of two declarations that may differ only in execution space.
  /// The later one comes first.
  std::vector<TokenId> Mismatched;
  /// The name of the header that was not found, or that is undeclared.
  std::string Missing;
  /// What would make Clang read the code as nvcc does.
  std::vector<Insertion> Cure;
};

struct ParseJob {
  std::vector<std::string> Arguments;
  std::vector<std::string> ForcedIncludes;
  /// See `swappedMacros`.
  std::vector<std::string> SwappedMacros;
  /// An `#include` of one of these is passed over.
  std::set<std::string> AbsentHeaders;
  Side Compiled = Side::Host;
  llvm::vfs::FileSystem *Files = nullptr;
  /// `Files` has a precompiled header at `PreamblePath`.
  bool HasPreamble = false;
  /// Functions whose bodies are to be left out.
  std::set<FunctionId> Skipped;
  /// Those of them that must have no instance, or else the result is of no use.
  std::set<FunctionId> MustBeUnused;
  SpaceOverrides Spaces;
  /// Later ones go around earlier ones.
  std::vector<Insertion> Insertions;
  /// Otherwise functions may overload each other by their execution space.
  bool IsReadByNvcc = false;
  /// See `Dialect::HostNamesDeviceCode`.
  bool HostNamesDeviceCode = false;
  /// See `Dialect::DeviceCodeStandsAlone`.
  bool SkipsHostBodies = false;
  /// Otherwise each file has its own copy of the device variables it defines.
  bool IsRelocatable = false;
  /// Sets this file's own device variables apart from those of other files.
  std::string UniqueSuffix;
  /// Whether an error is known to have no cure, which ends the parse. May be
  /// empty.
  std::function<bool(const ParseError &)> IsHopeless;
  /// `emitBitcode` calls it, unless it is empty, once there is bitcode.
  std::function<void(clang::ASTContext &)> OnAst;
};

struct ParseResult {
  std::vector<ParseError> Errors;
  /// The parse ended early at a hopeless error, which is the only one listed.
  bool GaveUp = false;
  /// The file and its headers, system headers aside.
  std::set<std::string> UserFiles;
  Preprocessing Preprocessed;
  /// Those of `ParseJob::Skipped` that are templates with no instance, or
  /// inline device functions that nothing calls.
  std::set<FunctionId> Unused;
  /// Some kernel or device variable may exist only because host code names it.
  bool HostMakesDeviceCode = false;
  /// The precompiled header or the bitcode.
  std::string Output;

  static ParseResult failure(std::string Message,
                             Symptom Kind = Symptom::Other) {
    ParseResult Result;
    ParseError &Only = Result.Errors.emplace_back();
    Only.Message = std::move(Message);
    Only.Kind = Kind;
    return Result;
  }
  bool hasCrashed() const {
    return !Errors.empty() && Errors.front().Kind == Symptom::Crash;
  }
};

ParseResult precompile(const ParseJob &Job);

/// Calls `Visit` only if there are no errors.
ParseResult parseAndVisit(const ParseJob &Job, AstVisitor Visit);

/// The bitcode has the attributes and properties that Attributes.h lists.
ParseResult emitBitcode(const ParseJob &Job);

/// One of the three functions above.
using ParseStage = llvm::function_ref<ParseResult(const ParseJob &)>;

/// Runs a stage on the files of `View`, and makes an error of a crash.
ParseResult runStage(ParseStage Stage, ParseJob Job,
                     llvm::vfs::FileSystem &View);

} // namespace umguard::frontend

#endif
