// Compiles one side of one file: the cache, the preamble, and second attempts.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_UNITCOMPILER_H
#define UMGUARD_PASSES_FRONTEND_PARSE_UNITCOMPILER_H

#include "passes/frontend/parse/Cache.h"
#include "passes/frontend/parse/CompiledUnit.h"
#include "passes/frontend/parse/Failures.h"
#include "passes/frontend/parse/Parser.h"
#include "passes/frontend/parse/Recovery.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace umguard::frontend {

/// Safe to share between threads.
class UnitCompiler {
public:
  /// It can compile only `Commands`.
  UnitCompiler(llvm::ArrayRef<CompileCommand> Commands,
               const FrontendOptions &Options, const Overlay &Files);

  /// Failures are cached like successes.
  CompiledUnit compileHost(const CompileCommand &Command);
  /// Without data if it fails. Functions with errors are left without bodies.
  Artifact compileDevice(const CompiledUnit &Host);
  /// The result has no bitcode.
  CompiledUnit visit(const CompileCommand &Command, AstVisitor Visit);
  void visitDevice(const CompiledUnit &Host, AstVisitor Visit);

  /// Whether the headers are installed with which `Command` is cross-compiled.
  bool canCrossCompile(CompileCommand Command);

  /// The cache, for other things that rest on the same files.
  std::string keyOf(const CompileCommand &Command, Side Compiled);
  std::optional<Artifact> load(llvm::StringRef Key) {
    return Stored.load(Key, Files);
  }
  void store(llvm::StringRef Key, const Artifact &Entry) {
    Stored.store(Key, Entry);
  }

  /// What the user should know of the headers that `Units` were parsed with.
  std::vector<std::string> notes(llvm::ArrayRef<CompiledUnit> Units);

private:
  using Toolkits = std::map<std::string, std::optional<CudaToolkit>>;

  struct Attempts {
    ParseResult Last;
    Recovery Progress;
    Dependencies Inputs;
    /// Why it was not read for the system of its command, if it was not.
    std::optional<ParseResult> ForSystem = {};
  };

  /// Falls back to this machine, and then does without missing headers.
  Attempts parseHost(const CompileCommand &Command, ParseStage Run);
  void attempt(const CompileCommand &Command, Side Compiled, ParseStage Run,
               Attempts &Done);

  Attempts parse(const CompileCommand &Command, Dialect Written, Side Compiled,
                 ParseStage Run);
  ParseResult parseOnce(const CompileCommand &Command, Side Compiled,
                        ParseStage Run, Attempts &Done);
  /// Why no attempt could succeed, such as that the file is missing.
  std::optional<std::string> obstacle(const CompileCommand &Command);
  Unit describe(const CompileCommand &Command, const Attempts &Done);
  bool usesMaca(const Unit &Outcome);
  Artifact storeDevice(const CompileCommand &Command, Attempts Device,
                       const Dependencies &HostInputs);
  ParseTarget targetOf(const CompileCommand &Command, Side Compiled) const;

  const std::string ForcedCudaPath;
  const std::string ResourceDirectory;
  /// By `CompileCommand::CudaPath`.
  const Toolkits ToolkitFor;
  FileStore Files;
  Cache Stored;
  const decltype(FrontendOptions::OnHostAst) OnHostAst;
  HopelessErrors Hopeless;
};

} // namespace umguard::frontend

#endif
