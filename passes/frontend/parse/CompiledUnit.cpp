#include "passes/frontend/parse/CompiledUnit.h"

#include "passes/frontend/parse/ArchivedReport.h"

namespace umguard {

// An archive finds these through the namespace of the struct.

static void fields(auto &Archive, LineSpan &Lines) {
  Archive(Lines.File, Lines.First, Lines.Last);
}

static void fields(auto &Archive, MacroUse &Use) {
  Archive(Use.Call, Use.FirstColumn, Use.LastColumn, Use.Definition);
}

namespace frontend {

static void fields(auto &Archive, CompiledUnit &Compiled) {
  Unit &U = Compiled.Outcome;
  Archive(U.Status, U.Gaps, U.Diagnostics, U.AddedDirectories, U.UserFiles,
          U.Preprocessed.Skipped, U.Preprocessed.Macros, U.IsMaca, U.IsSalvaged,
          U.HasFallenBack);
  Dialect &D = Compiled.Written;
  Archive(D.Lang, D.System, D.Claimed, D.TextureReferences, D.OldCalls,
          D.HostNamesDeviceCode, D.DeviceCodeStandsAlone, D.NeedsCxx17,
          D.WindowsPaths, D.IncludeDirectories, D.AbsentHeaders, D.Undeclared);
}

std::string saveFacts(const CompiledUnit &Compiled) {
  std::string Facts;
  llvm::raw_string_ostream Out(Facts);
  ArchiveWriter{Out}(Compiled);
  return Facts;
}

CompiledUnit restoreUnit(const CompileCommand &Command, Artifact Entry) {
  CompiledUnit Compiled;
  ArchiveReader{Entry.Facts}(Compiled);
  Compiled.Outcome.Command = Command;
  Compiled.Outcome.FromCache = true;
  if (Compiled.Outcome.Status != UnitStatus::Failed ||
      Compiled.Outcome.IsSalvaged)
    Compiled.Bitcode = std::move(Entry);
  return Compiled;
}

} // namespace frontend
} // namespace umguard
