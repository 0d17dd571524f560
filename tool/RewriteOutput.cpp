#include "tool/Rewrite.h"

#include "passes/rewrite/source/Diff.h"
#include "tool/Errors.h"
#include "tool/SourceCopies.h"

#include "clang/Tooling/DiagnosticsYaml.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace umguard {
namespace {

using rewrite::FileDraft;

StringRef relativeTo(StringRef Path, StringRef Directory) {
  return Path.drop_front(Directory.rtrim('/').size() + 1);
}

/// Of a file that need not exist.
std::string realPath(StringRef Path) {
  SmallString<256> Real;
  if (!sys::fs::real_path(Path, Real))
    return std::string(Real);
  return absolutePath(sys::path::filename(Path),
                      realPath(sys::path::parent_path(Path)));
}

Expected<OutputFile> encoded(const FileDraft &File, std::string Path) {
  Expected<std::string> Bytes = File.saved().encode(File.current().text());
  if (!Bytes)
    return failure(displayPath(File.path()) + ": " +
                   toString(Bytes.takeError()));
  return OutputFile{std::move(Path), std::move(*Bytes)};
}

} // namespace

std::vector<OutputFile> RewriteOutput::newHeader() const {
  const bool Needed = any_of(Result.Files.edited(), [](const auto &Entry) {
    return any_of(Entry.second->replacements(), [](const rewrite::TextEdit &E) {
      return StringRef(E.Text).contains(rewrite::HintsHeader);
    });
  });
  if (!Needed || Request.HintsText.empty())
    return {};
  return {{Request.HintsPath, Request.HintsText}};
}

Expected<std::vector<OutputFile>> RewriteOutput::inPlace() const {
  std::vector<OutputFile> Files = newHeader();
  std::set<std::string> Written;
  for (const auto &[Path, File] : Result.Files.edited()) {
    Expected<SourceText> OnDisk = readText(Path);
    if (!OnDisk)
      return OnDisk.takeError();
    if (OnDisk->Text != File->saved().Text)
      return failure(displayPath(Path) + " has changed since it was read");
    if (!Written.insert(realPath(Path)).second)
      return failure(displayPath(Path) + " is included under two names, and "
                                         "would be edited under both");
    if (Error E = encoded(*File, Path).moveInto(Files.emplace_back()))
      return E;
  }
  return Files;
}

Expected<std::vector<OutputFile>>
RewriteOutput::copies(StringRef Directory, const Build &Compiled) const {
  Overlay Edited;
  for (const auto &[Path, File] : Result.Files.edited())
    Edited[Path] = File->current().text().str();
  return copySources(Compiled, Edited, rewrite::HintsHeader, Directory);
}

std::string RewriteOutput::diffBase() const {
  std::vector<std::string> Paths = {realPath(workingDirectory()) + "/."};
  for (const std::string &Path : make_first_range(Result.Files.edited()))
    Paths.push_back(realPath(Path));
  for (const OutputFile &Header : newHeader())
    Paths.push_back(realPath(Header.Path));
  return commonDirectory(Paths);
}

Expected<std::string> RewriteOutput::diff() const {
  const std::string Base = diffBase();
  std::string Text;
  for (const auto &[Path, File] : Result.Files.edited()) {
    Expected<std::string> One =
        rewrite::unifiedDiff(*File, relativeTo(realPath(Path), Base));
    if (!One)
      return One.takeError();
    Text += *One;
  }
  for (const OutputFile &Header : newHeader())
    Text += rewrite::creationDiff(Header.Bytes,
                                  relativeTo(realPath(Header.Path), Base));
  return Text;
}

Expected<std::string> RewriteOutput::exportedFixes() const {
  clang::tooling::TranslationUnitDiagnostics All;
  All.MainSourceFile = Request.Commands.front().File;
  for (const auto &[Path, File] : Result.Files.edited()) {
    Expected<std::vector<rewrite::TextEdit>> Edits = rewrite::byteEdits(*File);
    if (!Edits)
      return Edits.takeError();
    for (const rewrite::TextEdit &Edit : *Edits) {
      const auto Cause =
          find_if(Result.Decisions, [&](const rewrite::Decision &D) {
            return D.Made && Edit.Owners.contains(*D.Made);
          });
      clang::tooling::Diagnostic &Fix = All.Diagnostics.emplace_back(
          "umguard-" + std::string(rewrite::passInfo(Cause->By).Name),
          clang::tooling::Diagnostic::Warning, workingDirectory());
      Fix.Message.Message = Cause->Message;
      Fix.Message.FilePath = Path;
      Fix.Message.FileOffset = Edit.Replaced.Begin;
      cantFail(Fix.Message.Fix[Path].add(
          {Path, Edit.Replaced.Begin, Edit.Replaced.size(), Edit.Text}));
    }
  }
  std::string Text;
  raw_string_ostream OS(Text);
  yaml::Output Yaml(OS);
  Yaml << All;
  return Text;
}

} // namespace umguard
