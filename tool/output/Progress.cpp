#include "tool/output/Progress.h"

#include "tool/output/Console.h"

#include "llvm/Support/Process.h"

using namespace llvm;

namespace umguard::tool {

static constexpr StringLiteral EraseLine = "\r\033[K";

ProgressLine::ProgressLine(StringRef Activity, bool Wanted, raw_ostream &OS,
                           std::chrono::milliseconds Period)
    : Activity(Activity), OS(OS),
      Redraws(Wanted && OS.is_displayed() &&
              sys::Process::GetEnv("TERM") != "dumb"),
      Latest(Activity) {
  if (Redraws)
    OS << Activity;
  else if (Wanted)
    Logger = std::thread(&ProgressLine::logEvery, this, Period);
}

ProgressLine::~ProgressLine() {
  {
    const std::unique_lock Guard = interrupt();
    HasEnded = true;
  }
  Ended.notify_one();
  if (Logger.joinable())
    Logger.join();
}

void ProgressLine::logEvery(std::chrono::milliseconds Period) {
  using namespace std::chrono;
  const auto Start = steady_clock::now();
  std::unique_lock Guard(Lock);
  while (!Ended.wait_for(Guard, Period, [&] { return HasEnded; }))
    OS << "umguard: " << Latest << " ("
       << duration_cast<seconds>(steady_clock::now() - Start).count()
       << " s)\n";
}

std::unique_lock<std::mutex> ProgressLine::interrupt() {
  std::unique_lock Guard(Lock);
  if (Redraws)
    OS << EraseLine;
  return Guard;
}

void ProgressLine::show(std::size_t Done, std::size_t Total, StringRef Item) {
  // A line that wraps could not be erased.
  constexpr std::size_t ItemWidth = 40;
  const std::unique_lock Guard = interrupt();
  Latest = "[" + std::to_string(Done) + "/" + std::to_string(Total) + "] " +
           Activity;
  if (!Item.empty())
    Latest += " " + printable(Redraws ? Item.take_back(ItemWidth) : Item);
  if (Redraws)
    OS << Latest;
}

} // namespace umguard::tool
