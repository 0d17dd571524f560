// What the commands that read sources share: settings, sources and their build.

#ifndef UMGUARD_TOOL_COMMANDS_SESSION_H
#define UMGUARD_TOOL_COMMANDS_SESSION_H

#include "passes/frontend/Frontend.h"
#include "passes/frontend/build/Project.h"
#include "passes/rewrite/program/ProjectIndex.h"
#include "tool/commands/Options.h"
#include "tool/config/Config.h"
#include "tool/filters/NolintIndex.h"
#include "tool/support/SourceCache.h"

#include <memory>
#include <set>
#include <string>
#include <string_view>

namespace umguard::tool {

/// Call `load`, then `compile`, and then use the rest.
class Session {
public:
  /// What follows a compile. For edits, the sources are indexed on the way.
  enum class Use : std::uint8_t { Analysis, FixIts, Rewrite };

  /// Reads the settings, and finds the sources and their flags.
  llvm::Error load(const Arguments &Args);
  /// Likewise, with these settings.
  llvm::Error load(const Arguments &Args, Config Given);

  /// Compiles the files as they are now, in place of any earlier build. Shows
  /// progress, and prints the frontend's notes and the errors of each file that
  /// failed.
  const Build &compile(Use Next = Use::Analysis);

  const Config &config() const { return Settings; }
  const Project &project() const { return Sources; }
  const FrontendOptions &frontend() const { return Frontend; }
  bool quiet() const { return Quiet; }

  const Build &build() const { return *Compiled; }
  const rewrite::ProjectIndex &indexed() const { return Indexed; }
  SourceCache &text() { return Text; }
  NolintIndex &comments() { return *Comments; }

  /// Fails if the file that `Option` names is a source, or was read by this
  /// session, or is one of the `Others`, or holds text that `IsEarlierOutput`
  /// rejects.
  llvm::Error checkOutput(llvm::StringRef Option, const std::string &Path,
                          bool (*IsEarlierOutput)(std::string_view),
                          llvm::ArrayRef<std::string> Others = {}) const;

  /// Fails, with the line of the configuration, if an entry of `libraries` fits
  /// none of the functions that it names. It would hide findings in silence.
  llvm::Error checkLibraries() const;

private:
  void noteOnce(const std::string &Message);

  Config Settings;
  Project Sources;
  FrontendOptions Frontend;
  /// For `compile` alone.
  VariantChoice Variants;
  bool Quiet = false;
  std::set<std::string> Noted;

  std::unique_ptr<Build> Compiled;
  rewrite::ProjectIndex Indexed;
  SourceCache Text;
  std::unique_ptr<NolintIndex> Comments;
};

/// Whether some file's host code could not be read.
bool hasFailedUnit(const Build &Compiled);

} // namespace umguard::tool

#endif
