// What must hold for any input of the tool's parsers. The seeded tests and the
// fuzzers share these. Each returns the property that failed, or nothing.

#ifndef UMGUARD_TEST_UNIT_TOOL_TOOLPROPERTIES_H
#define UMGUARD_TEST_UNIT_TOOL_TOOLPROPERTIES_H

#include "passes/text/Scanner.h"
#include "tool/config/Config.h"
#include "tool/config/ConfigFile.h"
#include "tool/filters/Baseline.h"
#include "tool/filters/Nolint.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/JSON.h"

#include <string>

namespace umguard::tool {

inline std::string brokenConfigProperty(const std::string &Text) {
  const std::string Path = "/nonexistent/c.yaml";
  llvm::Expected<Config> First = parseConfig(Text, Path);
  if (!First)
    return toString(First.takeError()).starts_with(Path + ":")
               ? ""
               : "an error gives its place";
  if (First->Platforms.empty() || First->Budget == 0)
    return "the settings stay usable";
  const std::string Dump = dumpConfig(*First);
  llvm::Expected<Config> Second = parseConfig(Dump, Path);
  if (!Second)
    return "a dump can be read: " + toString(Second.takeError());
  // A dump replaces the bytes that are not UTF-8.
  return !llvm::json::isUTF8(Text) || dumpConfig(*Second) == Dump
             ? ""
             : "a dump gives the same settings";
}

inline std::string brokenBaselineProperty(const std::string &Text) {
  const std::string Path = "/nonexistent/b.json";
  llvm::Expected<Baseline> First = Baseline::parse(Text, Path);
  if (!First)
    return llvm::StringRef(toString(First.takeError())).contains(Path)
               ? ""
               : "an error names the file";
  const std::string Written = First->serialize();
  llvm::Expected<Baseline> Second = Baseline::parse(Written, Path);
  if (!Second)
    return "what is written can be read: " + toString(Second.takeError());
  return Second->serialize() == Written ? "" : "writing again changes nothing";
}

inline std::string brokenCommentsProperty(const std::string &Text) {
  const SourceLines Source(Text);
  const llvm::StringRef All = Source.text();
  const char *End = All.begin();
  bool HasMarker = false;
  for (const llvm::StringRef Comment : text::findComments(All)) {
    if (Comment.begin() < End || Comment.end() > All.end())
      return "comments lie in the text, in order";
    End = Comment.end();
    HasMarker |= Comment.contains("NOLINT");
  }

  NolintComments Comments("a.cu", Source);
  for (const Note &Stale : Comments.stale(
           RuleSet::everything(), [](unsigned, unsigned) { return true; }))
    if (!Source.line(Stale.Loc.Line)
             .substr(Stale.Loc.Column - 1)
             .starts_with("NOLINT"))
      return "a warning points at its NOLINT";
  for (unsigned Line = 1; Line <= Source.lineCount(); ++Line)
    if (Comments.suppress(Rule::UseAfterFree, Line) && !HasMarker)
      return "only a comment suppresses";
  return {};
}

} // namespace umguard::tool

#endif
