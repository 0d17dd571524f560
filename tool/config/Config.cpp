#include "tool/config/Config.h"

#include "common/support/ByteSize.h"
#include "tool/support/Errors.h"
#include "tool/support/Values.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>
#include <limits>

using namespace llvm;

namespace umguard::tool {

bool Config::excludes(StringRef AbsolutePath) const {
  return any_of(Exclude,
                [&](const PathPattern &P) { return P.matches(AbsolutePath); });
}

bool Config::selects(const Finding &F) const {
  return Rules.contains(F.Id) && !excludes(F.Loc.File);
}

AnalysisOptions Config::analysisOptions(const Platform &Target) const {
  AnalysisOptions Options;
  Options.Target = Target;
  Options.Strict = Strict;
  for (const RuleInfo &Info : allRules())
    if (!Info.OnByDefault && Rules.contains(Info.Id))
      Options.OptionalRules.push_back(Info.Id);
  Options.GpuMemory = GpuMemory;
  Options.Libraries = Libraries;
  Options.Budget = Budget;
  Options.StopAt = StopAt;
  return Options;
}

Error Config::setPlatforms(StringRef List) {
  Platforms.clear();
  return addPlatforms(List);
}

Error Config::addPlatforms(StringRef List) {
  std::vector<StringRef> Spellings;
  for (const Platform &P : allPlatforms())
    Spellings.emplace_back(P.Spelling);

  for (StringRef Name : splitList(List)) {
    Expected<std::size_t> Index = parseChoice("platform", Name, Spellings);
    if (!Index)
      return Index.takeError();
    if (none_of(Platforms, [&](const Platform &P) {
          return StringRef(P.Spelling) == Name;
        }))
      Platforms.push_back(allPlatforms()[*Index]);
  }
  return Platforms.empty() ? failure("expected at least one platform")
                           : Error::success();
}

Error Config::setGpuMemory(StringRef Size) {
  GpuMemory = parseByteSize(Size);
  if (GpuMemory.value_or(0) == 0)
    return failure("expected a size such as 512M or 8G, but found '" + Size +
                   "'");
  return Error::success();
}

Error Config::setBudget(StringRef Count) {
  return parseNumber(Count, 1, std::numeric_limits<std::int64_t>::max())
      .moveInto(Budget);
}

Error Config::setTimeLimit(StringRef Time) {
  using namespace std::chrono;
  StringRef Number = Time;
  duration<double> Unit = seconds(1);
  if (Number.consume_back("h"))
    Unit = hours(1);
  else if (Number.consume_back("m"))
    Unit = minutes(1);
  else
    Number.consume_back("s");
  double Count = 0;
  if (Number.getAsDouble(Count) || !std::isfinite(Count) || Count <= 0 ||
      Count * Unit > years(1))
    return failure("expected a time such as 90s or 10m, but found '" + Time +
                   "'");
  StopAt = steady_clock::now() + duration_cast<nanoseconds>(Count * Unit);
  return Error::success();
}

} // namespace umguard::tool
