// From compile commands to linked programs, or to the AST of one file.

#ifndef UMGUARD_PASSES_FRONTEND_FRONTEND_H
#define UMGUARD_PASSES_FRONTEND_FRONTEND_H

#include "passes/frontend/build/CompileCommand.h"
#include "passes/frontend/link/Program.h"
#include "passes/frontend/parse/Unit.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace umguard {

/// Compiled files. It must outlive its programs.
class Build {
public:
  virtual ~Build() = default;

  /// In the order of the commands, then those that were borrowed, and then all
  /// of them again for each further system or architecture.
  virtual const std::vector<Unit> &units() const = 0;
  virtual llvm::ArrayRef<ProgramPlan> plans() const = 0;
  /// Those, and then the ways to link them that are only not ruled out.
  virtual llvm::ArrayRef<ProgramPlan> possiblePlans() const = 0;
  /// What the user should be told, such as that no toolkit was found.
  virtual const std::vector<std::string> &notes() const = 0;

  /// Each program has an LLVM context of its own, so threads may link and
  /// analyse several at once.
  virtual llvm::Expected<std::unique_ptr<Program>>
  link(const ProgramPlan &Plan) const = 0;

  /// The same units and programs, read from `Files`, of which those that have
  /// `Changed` differ in host code alone. The first build must outlive it.
  virtual std::unique_ptr<Build>
  revise(const FrontendOptions &Options, const Overlay &Files,
         const std::set<std::string> &Changed) const = 0;

  /// Puts what was worked out about a program into the cache. It holds for as
  /// long as the host code, and the device code that has been asked for, do.
  virtual void remember(const ProgramPlan &Plan, llvm::StringRef Question,
                        llvm::StringRef Answer) const = 0;
  virtual std::optional<std::string> recall(const ProgramPlan &Plan,
                                            llvm::StringRef Question) const = 0;
};

// These are called on any thread, but never on two at once.

/// Called as each file ends.
using Progress =
    std::function<void(std::size_t Done, std::size_t Total, const Unit &Last)>;
/// Called once for each unit that fails, as soon as that is certain.
using FailureHandler = std::function<void(const Unit &Failed)>;

/// Compiles the host side of every command. Failures are in the units. Those of
/// `Reserve` join them only to define what the others need.
std::unique_ptr<Build> compile(llvm::ArrayRef<CompileCommand> Commands,
                               const FrontendOptions &Options,
                               const Overlay &Files = {},
                               const Progress &OnProgress = {},
                               llvm::ArrayRef<CompileCommand> Reserve = {},
                               const FailureHandler &OnFailure = {});

/// Whether the headers of that system are installed; see parse/Systems.h.
bool canCrossCompile(TargetSystem System);

/// Parses the host side of a file exactly as `compile` does, and calls `Visit`
/// once with the whole AST, on another thread. Fails where `compile` would.
///
/// Offsets in the source manager's buffers are those of `SourceText::Text`, and
/// file names are absolute. The buffers have `<< <` closed up, so take text to
/// write back from `readText`. The CUDA headers are precompiled: iterate over
/// `noload_decls()` of the translation unit to avoid loading them all.
llvm::Error visitAst(const CompileCommand &Command,
                     const FrontendOptions &Options, const Overlay &Files,
                     AstVisitor Visit);

/// Like `visitAst`, and then once more for the device side, if there is one.
/// Fails too if the host side had to leave a function out.
llvm::Error visitEachSide(const CompileCommand &Command,
                          const FrontendOptions &Options, const Overlay &Files,
                          AstVisitor Visit);

} // namespace umguard

#endif
