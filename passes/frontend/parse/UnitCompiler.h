// Compiles one side of one file: the cache, the preamble, and second attempts.

#ifndef UMGUARD_PASSES_FRONTEND_UNITCOMPILER_H
#define UMGUARD_PASSES_FRONTEND_UNITCOMPILER_H

#include "passes/frontend/parse/Cache.h"
#include "passes/frontend/Frontend.h"
#include "passes/frontend/parse/Parser.h"
#include "passes/frontend/parse/Recovery.h"

#include <map>
#include <optional>

namespace umguard::frontend {

struct CompiledUnit {
  Unit Outcome;
  /// How the file turned out to be written. The device side follows it.
  Dialect Written;
  /// Absent if the file failed.
  std::optional<Artifact> Bitcode;
};

/// Safe to share between threads.
class UnitCompiler {
public:
  /// It can compile only `Commands`.
  UnitCompiler(llvm::ArrayRef<CompileCommand> Commands,
               const FrontendOptions &Options, const Overlay &Files);

  CompiledUnit compileHost(const CompileCommand &Command);
  /// Absent if it fails. Functions with errors are left without bodies.
  std::optional<Artifact> compileDevice(const CompiledUnit &Host);
  /// The result has no bitcode.
  CompiledUnit visit(const CompileCommand &Command, AstVisitor Visit);
  void visitDevice(const CompiledUnit &Host, AstVisitor Visit);

  bool usesMaca(const CompiledUnit &Compiled);
  /// What the user should know of the headers that `Units` were parsed with.
  std::vector<std::string> notes(llvm::ArrayRef<CompiledUnit> Units);

private:
  using Stage = llvm::function_ref<ParseResult(const ParseJob &)>;
  using Toolkits = std::map<std::string, std::optional<CudaToolkit>>;

  struct Attempts {
    ParseResult Last;
    Recovery Progress;
    Dependencies Inputs;
  };

  Attempts parse(const CompileCommand &Command, Dialect Written, Side Compiled,
                 Stage Run);
  ParseResult parseOnce(CompileCommand Command, const Recovery &Progress,
                        Side Compiled, Stage Run, Dependencies &Inputs);
  std::optional<Artifact> preamble(const CompileCommand &Command, Side Compiled,
                                   ParseResult &Failure);
  std::optional<std::string> obstacle(const CompileCommand &Command);
  Unit describe(const CompileCommand &Command, const Attempts &Done);
  ParseTarget targetOf(const CompileCommand &Command, Side Compiled) const;
  std::string keyOf(const CompileCommand &Command, Side Compiled);

  const std::string ForcedCudaPath;
  const std::string ResourceDirectory;
  /// By `CompileCommand::CudaPath`.
  const Toolkits ToolkitFor;
  FileStore Files;
  Cache Stored;
};

} // namespace umguard::frontend

#endif
