#include "passes/analysis/domain/PersistentMap.h"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <vector>

namespace umguard {
namespace {

using Entries = std::map<std::uint32_t, int>;

Entries entriesOf(const PersistentMap<int> &Map) {
  Entries All;
  Map.forEach([&](std::uint32_t Key, int Item) { All[Key] = Item; });
  return All;
}

TEST(PersistentMap, CopiesKeepTheirOwnEntries) {
  std::mt19937 Random(1);
  std::vector<std::pair<PersistentMap<int>, Entries>> Versions(1);
  for (int Edit = 1; Edit < 300; ++Edit) {
    auto [Map, Expected] = Versions[Random() % Versions.size()];
    const std::uint32_t Bits = Random();
    const std::uint32_t Key = Bits >> (Random() % 32);
    Map.edit(Key) = Expected[Key] = Edit;
    Versions.emplace_back(Map, Expected);
  }
  for (const auto &[Map, Expected] : Versions)
    EXPECT_EQ(entriesOf(Map), Expected);
}

TEST(PersistentMap, DifferencesSpanTreesOfUnequalHeight) {
  PersistentMap<int> Low;
  Low.edit(1) = 1;
  Low.edit(2) = 2;
  PersistentMap<int> High = Low;
  High.edit(2) = 5;
  High.edit(100'000) = 7;
  Entries Growth;
  Low.forEachDifference(High, [&](std::uint32_t Key, int Mine, int Theirs) {
    Growth[Key] = Theirs - Mine;
  });
  EXPECT_EQ(Growth, (Entries{{2, 3}, {100'000, 7}}));
  EXPECT_EQ(Low.get(100'000), 0);
}

} // namespace
} // namespace umguard
