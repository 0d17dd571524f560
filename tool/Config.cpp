#include "tool/Config.h"

#include "common/support/ByteSize.h"
#include "tool/Errors.h"
#include "tool/Options.h"

#include "llvm/ADT/STLExtras.h"

#include <limits>

using namespace llvm;

namespace umguard {

bool Config::excludes(StringRef AbsolutePath) const {
  return any_of(Exclude,
                [&](const PathPattern &P) { return P.matches(AbsolutePath); });
}

AnalysisOptions Config::analysisOptions(const Platform &Target) const {
  AnalysisOptions Options;
  Options.Target = Target;
  Options.Strict = Strict;
  Options.PingPong = Rules.contains(Rule::MigrationPingPong);
  Options.GpuMemory = GpuMemory;
  Options.Libraries = Libraries;
  Options.Budget = Budget;
  return Options;
}

Error Config::setPlatforms(StringRef List) {
  std::vector<StringRef> Spellings;
  for (const Platform &P : allPlatforms())
    Spellings.emplace_back(P.Spelling);

  std::vector<Platform> Chosen;
  for (StringRef Name : splitList(List)) {
    Expected<std::size_t> Index = parseChoice("platform", Name, Spellings);
    if (!Index)
      return Index.takeError();
    if (none_of(Chosen, [&](const Platform &P) {
          return StringRef(P.Spelling) == Name;
        }))
      Chosen.push_back(allPlatforms()[*Index]);
  }
  if (Chosen.empty())
    return failure("expected at least one platform");
  Platforms = std::move(Chosen);
  return Error::success();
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

} // namespace umguard
