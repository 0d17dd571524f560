#include "passes/analysis/domain/Contents.h"

#include "test/unit/analysis/DomainFixture.h"

#include <array>
#include <cstring>

namespace umguard {
namespace {

class ContentsTest : public DomainFixture {
protected:
  Value read(std::int64_t Offset, std::int64_t Size = PointerSize) {
    return Bytes.read(Values, Path, Offset, Size);
  }

  PathCondition Path{Values};
  Contents Bytes;
  const Offsets AnyWord{{0, 56}, PointerSize, 0};
};

TEST_F(ContentsTest, AWriteReplacesOnlyItsOwnBytes) {
  EXPECT_FALSE(read(0).defined());
  Bytes.write(Values, 0, 8, number(0x1122334455667788));
  Bytes.write(Values, 2, 2, number(0));
  EXPECT_EQ(read(0), number(0x1122334400007788));
  EXPECT_EQ(read(4, 4), number(0x11223344));
}

TEST_F(ContentsTest, UnknownBytesReadAlikeEachTime) {
  Bytes.Fill = unknownBytes(Values);
  EXPECT_EQ(read(8), read(8));
  EXPECT_NE(read(8), read(16));
}

TEST_F(ContentsTest, AWeakUpdateAddsAValueAndRemovesNone) {
  const Value Old = newObject();
  const Value New = newObject();
  Bytes.write(Values, 8, 8, Old);
  Bytes.writeAny(Values, Path, AnyWord, 8, New);
  EXPECT_TRUE(allows(Path, read(8), Old));
  EXPECT_TRUE(allows(Path, read(8), New));
  EXPECT_EQ(read(16), New);
  EXPECT_FALSE(read(64).defined());
}

TEST_F(ContentsTest, OnlyNumbersBesideAPointerCountAsForgotten) {
  Bytes.write(Values, 0, 8, number(1));
  Contents Data = Bytes;
  Data.forgetNumbers(Values);
  EXPECT_FALSE(Values.isForgotten(Data.read(Values, Path, 0, 8)));

  const Value Buffer = newObject();
  Bytes.write(Values, 8, 8, Buffer);
  Bytes.forgetNumbers(Values);
  EXPECT_TRUE(Values.isForgotten(read(0)));
  EXPECT_EQ(read(8), Buffer);
}

TEST_F(ContentsTest, StridesTellMembersApart) {
  const Offsets First{{0, 160}, 16, 0};
  EXPECT_FALSE(First.overlaps(8, {{8, 168}, 16, 8}, 8));
  EXPECT_TRUE(First.overlaps(8, {{4, 164}, 16, 4}, 8));
}

TEST_F(ContentsTest, AgreesWithAnArrayOfBytes) {
  for (unsigned Round = 0; Round < 200; ++Round) {
    Bytes = {.Cells = {}, .WeakCells = {}, .Fill = number(0)};
    std::array<std::uint8_t, 32> Model{};
    for (unsigned Step = 0; Step < 30; ++Step) {
      const std::int64_t Size = std::int64_t{1} << pick(0, 3);
      const std::int64_t Written =
          llvm::SignExtend64(Random(), static_cast<unsigned>(8 * Size));
      const std::int64_t To = pick(0, 32 - Size);
      Bytes.write(Values, To, Size, number(Written));
      std::memcpy(&Model[To], &Written, Size);

      const std::int64_t From = pick(0, 32 - Size);
      std::uint64_t Bits = 0;
      std::memcpy(&Bits, &Model[From], Size);
      ASSERT_EQ(read(From, Size), number(llvm::SignExtend64(Bits, 8 * Size)));
    }
  }
}

TEST_F(ContentsTest, NeverLosesAPointerThatWasStored) {
  const std::array Objects{newObject(), newObject(), newObject(), newObject()};
  for (unsigned Round = 0; Round < 300; ++Round) {
    SCOPED_TRACE(Round);
    Bytes = {};
    std::array<Value, 8> Model;
    for (unsigned Step = 0; Step < 12; ++Step) {
      const std::int64_t Index = pick(0, 7);
      Model[Index] = Objects[pick(0, 3)];
      if (pick(0, 1))
        Bytes.write(Values, 8 * Index, 8, Model[Index]);
      else
        Bytes.writeAny(Values, Path, AnyWord, 8, Model[Index]);
      if (pick(0, 5) == 0)
        Bytes.forgetNumbers(Values);
    }
    const Value Any = Bytes.readAny(Values, Path, AnyWord, 8, Digest(Round));
    for (auto [Index, Stored] : llvm::enumerate(Model))
      if (Stored.defined()) {
        ASSERT_TRUE(allows(Path, read(8 * Index), Stored));
        ASSERT_TRUE(allows(Path, Any, Stored));
      }
  }
}

} // namespace
} // namespace umguard
