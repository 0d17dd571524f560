// Shows on standard error how far a long step has come.

#ifndef UMGUARD_TOOL_OUTPUT_PROGRESS_H
#define UMGUARD_TOOL_OUTPUT_PROGRESS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/raw_ostream.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace umguard::tool {

/// On a terminal, one line that is redrawn in place and erased at the end.
/// Elsewhere a line is printed after each `Period`, even if the step is stuck,
/// so that the log of a job that timed out says where.
class ProgressLine {
public:
  ProgressLine(llvm::StringRef Activity, bool Wanted,
               llvm::raw_ostream &OS = llvm::errs(),
               std::chrono::milliseconds Period = std::chrono::seconds(20));
  ProgressLine(const ProgressLine &) = delete;
  ProgressLine &operator=(const ProgressLine &) = delete;
  ~ProgressLine();

  /// Any thread may call this.
  void show(std::size_t Done, std::size_t Total, llvm::StringRef Item);
  /// Makes room for a message. No line is printed while the result is held.
  [[nodiscard]] std::unique_lock<std::mutex> interrupt();

private:
  void logEvery(std::chrono::milliseconds Period);

  const std::string Activity;
  llvm::raw_ostream &OS;
  const bool Redraws;

  std::mutex Lock;
  std::condition_variable Ended;
  bool HasEnded = false;
  std::string Latest;
  std::thread Logger;
};

} // namespace umguard::tool

#endif
