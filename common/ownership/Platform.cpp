#include "common/ownership/Platform.h"

#include <array>

namespace umguard {
namespace {

constexpr Platform Limited{"limited", "limited", false, false, false};
constexpr Platform Managed{"managed", "managed", true, false, true};
constexpr Platform Full{"full", "full", true, true, true};
constexpr Platform Maca{"maca", "maca", true, false, false};

constexpr Platform alias(Platform Profile, std::string_view Spelling) {
  Profile.Spelling = Spelling;
  return Profile;
}

constexpr std::array Platforms{Limited,
                               alias(Limited, "windows"),
                               alias(Limited, "wsl"),
                               alias(Limited, "jetson"),
                               alias(Limited, "pre-pascal"),
                               Managed,
                               alias(Managed, "linux"),
                               Full,
                               alias(Full, "hmm"),
                               alias(Full, "ats"),
                               Maca};

} // namespace

std::span<const Platform> allPlatforms() { return Platforms; }

const Platform &defaultPlatform() { return Limited; }

std::optional<Platform> findPlatform(std::string_view Spelling) {
  for (const Platform &P : Platforms)
    if (P.Spelling == Spelling)
      return P;
  return std::nullopt;
}

const Platform &platformOfDevice(bool ConcurrentAccess, bool PageableAccess) {
  if (!ConcurrentAccess)
    return Limited;
  return PageableAccess ? Full : Managed;
}

std::string platformSpellings() {
  std::string List;
  for (const Platform &P : Platforms)
    List.append(List.empty() ? "" : ", ").append(P.Spelling);
  return List;
}

} // namespace umguard
