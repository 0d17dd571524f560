#include "tool/Rewrite.h"

#include "passes/rewrite/Diff.h"
#include "tool/Errors.h"

#include "clang/Tooling/DiagnosticsYaml.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace umguard {
namespace {

using rewrite::FileDraft;

bool isBelow(StringRef Path, StringRef Directory) {
  return Path.starts_with((Directory.rtrim('/') + "/").str());
}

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

/// The files that one includes through `"../"`.
std::vector<std::string> upwardIncludes(const FileDraft &File) {
  std::vector<std::string> Paths;
  for (StringRef Line : split(File.original().text(), '\n')) {
    const StringRef Name = Line.split('"').second.split('"').first;
    if (Line.ltrim().starts_with("#") && Name.starts_with("../"))
      Paths.push_back(absolutePath(Name, sys::path::parent_path(File.path())));
  }
  return Paths;
}

} // namespace

std::vector<OutputFile> RewriteOutput::newHeader() const {
  const bool Needed = any_of(Result.Files.edited(), [](const auto &Entry) {
    return any_of(Entry.second->replacements(), [](const rewrite::TextEdit &E) {
      return StringRef(E.Text).contains("umguard/hints.h");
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
  std::set<std::string> Sources;
  std::vector<std::string> Needed;
  for (const Unit &U : Compiled.units()) {
    Sources.insert(U.UserFiles.begin(), U.UserFiles.end());
    Needed.push_back(U.Command.File);
  }
  append_range(Needed, make_first_range(Result.Files.edited()));
  // The include path still leads to other headers, but not to these.
  for (const std::string &Path : Sources)
    if (const FileDraft *File = Result.Files.file(Path);
        File && isBelow(Path, commonDirectory(Needed)))
      for (const std::string &Included : upwardIncludes(*File))
        if (Sources.contains(Included))
          Needed.push_back(Included);
  const std::string Root = commonDirectory(Needed);

  const std::string Header = absolutePath("umguard/hints.h", Directory);
  std::vector<OutputFile> Files = {{Header, hintsHeaderText().str()}};
  for (const std::string &Path : Sources) {
    const FileDraft *File = Result.Files.file(Path);
    if (!File || !isBelow(Path, Root))
      continue;
    std::string Copy = absolutePath(relativeTo(Path, Root), Directory);
    if (any_of(Sources, [&](const std::string &Source) {
          return sys::path::filename(Source) == sys::path::filename(Copy) &&
                 Copy != Header && sys::fs::equivalent(Source, Copy);
        }))
      return failure("-o would overwrite the source " + displayPath(Copy) +
                     "; use --in-place for that");
    if (Copy != Header)
      if (Error E = encoded(*File, Copy).moveInto(Files.emplace_back()))
        return E;
  }
  return Files;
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
