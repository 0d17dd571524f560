// What the commands that read sources share: options, settings and files.

#ifndef UMGUARD_TOOL_SESSION_H
#define UMGUARD_TOOL_SESSION_H

#include "passes/frontend/Frontend.h"
#include "passes/frontend/Project.h"
#include "tool/Config.h"
#include "tool/Nolint.h"
#include "tool/Options.h"
#include "tool/SourceCache.h"

#include <map>
#include <set>

namespace umguard {

/// Declare the options, call `load`, and then use the rest.
class Session {
public:
  /// `-p`, `-j`, `--config`, `--exclude`, `--no-cache`, `--color` and the like.
  void declareInputOptions(OptionParser &Parser);
  /// `--platform`, `--checks`, `--strict`, `--gpu-memory` and `--budget`.
  void declareAnalysisOptions(OptionParser &Parser);

  /// Reads the configuration, over which the options win.
  llvm::Error loadConfig(const Arguments &Args);
  /// `loadConfig`, and then finds the sources and their flags.
  llvm::Error load(const Arguments &Args);

  const Config &config() const { return Settings; }
  const Project &project() const { return Sources; }
  const FrontendOptions &frontend() const { return Frontend; }
  /// As last compiled.
  const std::vector<Unit> &units() const { return Units; }
  SourceCache &text() { return Text; }
  /// For when the files have been edited.
  void forgetText() {
    Comments.clear();
    Text = {};
  }
  bool quiet() const { return Quiet; }

  /// Compiles the project. Shows progress, and prints the frontend's notes and
  /// the errors of each file that failed.
  std::unique_ptr<Build> compile();

  /// Fails if the file that `Option` names is a source, or was read by this
  /// session, or is one of the `Others`, or holds text that `IsEarlierOutput`
  /// rejects. Call it after `compile`.
  llvm::Error checkOutput(llvm::StringRef Option, const std::string &Path,
                          bool (*IsEarlierOutput)(std::string_view),
                          llvm::ArrayRef<std::string> Others = {}) const;

  /// Whether the finding's rule is on and its file is not excluded.
  bool selects(const Finding &F) const;
  /// Whether the file is neither excluded nor read only by borrowed units.
  bool mayEdit(const std::string &Path) const;
  /// `Message` with MXMACA's names for CUDA's, if `File` is written for MXMACA.
  std::string inDialectOf(const std::string &File, std::string Message) const;
  /// Whether a NOLINT comment covers the finding, or a macro that it is in.
  bool suppresses(const Finding &F);
  /// The comments of a file, by its absolute path.
  NolintComments &nolintComments(const std::string &Path);

private:
  using Override = std::function<llvm::Error(Config &, llvm::StringRef)>;
  /// A setter that checks its value at once, and applies it after the file's.
  OptionParser::Setter overriding(const Override &Apply);
  std::string findConfig(const Arguments &Args) const;
  void noteOnce(const std::string &Message);

  ProjectRequest Request;
  FrontendOptions Frontend;
  std::string ConfigPath;
  bool NoCache = false;
  bool Quiet = false;
  bool Strict = false;
  std::vector<std::function<void(Config &)>> Overrides;

  Config Settings;
  Project Sources;
  std::vector<Unit> Units;
  std::set<std::string> Said;
  SourceCache Text;
  std::map<std::string, NolintComments> Comments;
};

/// Whether some file's host code could not be read.
bool hasFailedUnit(const Build &Compiled);

} // namespace umguard

#endif
