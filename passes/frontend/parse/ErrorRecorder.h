// Collects Clang's errors, and works out what might cure each.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_ERRORRECORDER_H
#define UMGUARD_PASSES_FRONTEND_PARSE_ERRORRECORDER_H

#include "passes/frontend/parse/BodyFilter.h"
#include "passes/frontend/parse/Parser.h"

#include "clang/Basic/Diagnostic.h"
#include "clang/Basic/DiagnosticOptions.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "llvm/Config/llvm-config.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace umguard::frontend {

/// Clang 21 began to pass diagnostic options by reference.
class PrintOptions {
public:
  PrintOptions() {
    Options->ShowPresumedLoc = true;
    Options->ShowColumn = Options->ShowLine = Options->ShowLocation = true;
    Options->ShowLevel = Options->ShowCarets = true;
  }
#if LLVM_VERSION_MAJOR >= 21
  clang::DiagnosticOptions &get() { return *Options; }

private:
  std::unique_ptr<clang::DiagnosticOptions> Options =
      std::make_unique<clang::DiagnosticOptions>();
#else
  clang::DiagnosticOptions *get() { return Options.get(); }

private:
  llvm::IntrusiveRefCntPtr<clang::DiagnosticOptions> Options =
      new clang::DiagnosticOptions;
#endif
};

class ErrorRecorder : public clang::DiagnosticConsumer {
public:
  explicit ErrorRecorder(const ParseJob &Job) : Job(Job) {}

  void BeginSourceFile(const clang::LangOptions &Lang,
                       const clang::Preprocessor *PP) override {
    Printer.BeginSourceFile(Lang, PP);
  }
  void EndSourceFile() override { Printer.EndSourceFile(); }
  void HandleDiagnostic(clang::DiagnosticsEngine::Level Level,
                        const clang::Diagnostic &Info) override;

  void watch(const clang::CompilerInstance &Running) { Compiler = &Running; }
  /// Fills `ParseError::Blamed`, while the AST is still there.
  void blame(const BodyFilter &Bodies);
  /// Whether there has been an error of `ParseJob::IsHopeless`.
  bool isHopeless() const { return Hopeless.has_value(); }
  bool lacksHeader() const { return LacksHeader; }
  bool empty() const { return Entries.empty(); }
  std::vector<ParseError> takeErrors();

  PrintOptions &options() { return Options; }

private:
  struct Entry {
    ParseError Error;
    /// Those of the error and of its notes.
    llvm::SmallVector<clang::SourceLocation> Places;
    unsigned Id = 0;
    bool InInstantiation = false;
    bool HasUserPlace = false;
  };

  void begin(const clang::Diagnostic &Info);
  static void addPlace(Entry &Last, const clang::Diagnostic &Info);

  const ParseJob &Job;
  const clang::CompilerInstance *Compiler = nullptr;
  std::vector<Entry> Entries;
  /// An index into `Entries`.
  std::optional<std::size_t> Hopeless;
  bool LacksHeader = false;
  /// The last error was harmless, so its notes are of no use either.
  bool IsIgnoring = false;
  PrintOptions Options;
  std::string Text;
  llvm::raw_string_ostream Stream{Text};
  clang::TextDiagnosticPrinter Printer{Stream, Options.get()};
};

} // namespace umguard::frontend

#endif
