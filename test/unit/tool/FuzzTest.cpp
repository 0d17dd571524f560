// The fuzzers' properties, on their seeds and on seeded mutations of those.

#include "test/unit/tool/ToolProperties.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

namespace umguard::tool {
namespace {

/// Replaces a few bytes of `Text` with punctuation, or with another part of it.
void mutate(std::string &Text, std::mt19937 &Random) {
  const std::string Marks = " \t\r\n:-[]{}(),#&*!|>'\"%?/\\0\xC3";
  const std::string Piece =
      Random() % 2 ? Marks.substr(Random() % Marks.size(), Random() % 2)
                   : Text.substr(Random() % (Text.size() + 1), Random() % 24);
  const std::size_t At = Random() % (Text.size() + 1);
  Text.replace(At, Random() % 4, Piece);
}

void fuzz(const std::string &Name,
          std::string (*BrokenProperty)(const std::string &)) {
  const std::filesystem::directory_iterator Seeds(UMGUARD_SEEDS "/" + Name);
  ASSERT_NE(Seeds, end(Seeds));
  for (const auto &File : Seeds) {
    std::ostringstream Seed;
    Seed << std::ifstream(File.path()).rdbuf();
    std::mt19937 Random(1);
    for (int Round = 0; Round < 2000; ++Round) {
      std::string Text = Seed.str();
      for (int Edit = 0; Edit < Round % 5; ++Edit)
        mutate(Text, Random);
      ASSERT_EQ(BrokenProperty(Text), "") << Text;
    }
  }
}

TEST(Fuzz, Config) { fuzz("Config", brokenConfigProperty); }
TEST(Fuzz, Baseline) { fuzz("Baseline", brokenBaselineProperty); }
TEST(Fuzz, Comments) { fuzz("Comments", brokenCommentsProperty); }

} // namespace
} // namespace umguard::tool
