// Platform profiles: what a device allows, as data.

#ifndef UMGUARD_COMMON_OWNERSHIP_PLATFORM_H
#define UMGUARD_COMMON_OWNERSHIP_PLATFORM_H

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace umguard {

struct Platform {
  /// The profile: "limited", "managed", "full" or "maca".
  std::string_view Name;
  /// The name or alias that selected it.
  std::string_view Spelling;
  /// The CPU may touch managed memory while the GPU works.
  bool ConcurrentAccess;
  /// The GPU reaches `malloc` and stack memory.
  bool PageableAccess;
  /// Prefetch, advise and discard move data.
  bool Migrates;

  /// Each launch moves all managed memory that the host has touched.
  bool migratesInBulk() const { return Spelling == "pre-pascal"; }
  /// Managed memory falls back to system memory if any two visible devices are
  /// not peers, whichever of them the program uses.
  bool needsPeersEverywhere() const { return Spelling == "windows"; }
};

/// Every accepted spelling, each profile ahead of its aliases.
std::span<const Platform> allPlatforms();

/// The `limited` profile.
const Platform &defaultPlatform();

std::optional<Platform> findPlatform(std::string_view Spelling);

/// The profile that a device with these attributes belongs to.
const Platform &platformOfDevice(bool ConcurrentAccess, bool PageableAccess);

/// All spellings, separated by commas, for messages.
std::string platformSpellings();

} // namespace umguard

#endif
