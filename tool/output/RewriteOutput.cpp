#include "tool/output/RewriteOutput.h"

#include "passes/rewrite/source/Diff.h"
#include "tool/output/SourceCopies.h"
#include "tool/support/Errors.h"
#include "tool/support/Paths.h"

#include "clang/Tooling/DiagnosticsYaml.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace umguard::tool {
namespace {

using rewrite::FileDraft;

StringRef relativeTo(StringRef Path, StringRef Directory) {
  return Path.drop_front(Directory.rtrim('/').size() + 1);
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
  std::vector<std::string> Paths = {realPath(workingDirectory())};
  for (const std::string &Path : make_first_range(Result.Files.edited()))
    Paths.push_back(realPath(Path));
  for (const OutputFile &Header : newHeader())
    Paths.push_back(realPath(Header.Path));
  return commonAncestor(Paths);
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
  All.MainSourceFile = Request.Compiled->units().front().Command.File;
  for (const auto &[Path, File] : Result.Files.edited()) {
    // LLVM's YAML writer cuts a string at the first byte that is not UTF-8.
    if (!json::isUTF8(Path))
      return failure("--export-fixes cannot name " + displayPath(Path) +
                     ", since its path is not UTF-8; use --diff or --in-place");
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

} // namespace umguard::tool
