#include "common/ownership/Calls.h"

#include <gtest/gtest.h>

namespace umguard {
namespace {

using enum MemoryKind;
using enum CopyDirection;

bool drains(MemoryKind To, MemoryKind From, CopyDirection Direction,
            bool Strict = false) {
  return copyEffect(To, From, Direction, /*Async=*/false, Strict).Drains;
}

TEST(Copies, WaitUnlessBetweenDevices) {
  EXPECT_TRUE(drains(Pageable, Device, DeviceToHost));
  EXPECT_TRUE(drains(Device, Pinned, Default));
  EXPECT_FALSE(drains(Device, Device, Default));
  EXPECT_FALSE(drains(Managed, Device, Default));
  EXPECT_FALSE(drains(Device, Managed, Default));
  EXPECT_FALSE(drains(Managed, Managed, Default));
  EXPECT_TRUE(drains(Managed, Device, DeviceToHost));
  EXPECT_FALSE(drains(Unknown, Unknown, DeviceToDevice));
}

TEST(Copies, OfManagedMemoryWaitOnlyByCustom) {
  EXPECT_TRUE(drains(Pageable, Managed, Default));
  EXPECT_FALSE(drains(Pageable, Managed, Default, /*Strict=*/true));
}

TEST(Copies, AsyncOnesActivateOnlyForManagedMemory) {
  EXPECT_TRUE(copyEffect(Managed, Pinned, Default, true, false).Activates);
  EXPECT_FALSE(copyEffect(Device, Pinned, Default, true, false).Activates);
  EXPECT_FALSE(copyEffect(Pageable, Device, Default, true, false).Drains);
}

TEST(Memsets, WaitOnlyForPinnedMemory) {
  EXPECT_TRUE(memsetEffect(Pinned, false, false).Drains);
  EXPECT_FALSE(memsetEffect(Managed, false, false).Drains);
  EXPECT_TRUE(memsetEffect(Managed, false, false).Activates);
  EXPECT_TRUE(memsetEffect(Managed, false, false).DoneByCustom);
  EXPECT_TRUE(memsetEffect(Managed, false, true).Activates);
  EXPECT_FALSE(memsetEffect(Managed, false, true).DoneByCustom);
  EXPECT_TRUE(memsetEffect(Managed, true, false).Activates);
}

TEST(Attaches, NeedWholeManagedAllocationsAndOneFlag) {
  const Platform &On = defaultPlatform();
  EXPECT_FALSE(attachError({Managed, 0, 64, 4}, On));
  EXPECT_FALSE(attachError({Managed, 64, 64, 1, true}, On));
  EXPECT_FALSE(attachError({}, On));
  EXPECT_TRUE(attachError({Managed, 32, 64, 4}, On));
  EXPECT_TRUE(attachError({Managed, 0, 64, 3}, On));
  EXPECT_TRUE(attachError({Managed, 0, 64, 4, true}, On));
  EXPECT_TRUE(attachError({Pinned, 0, 64, 4}, On));
}

TEST(Attaches, OfPageableMemoryNeedAccessAndALength) {
  EXPECT_TRUE(attachError({Pageable, 32, 64, 4}, *findPlatform("managed")));
  EXPECT_FALSE(attachError({Pageable, 32, 64, 4}, *findPlatform("full")));
  EXPECT_TRUE(attachError({Pageable, 0, 64, 4}, *findPlatform("full")));
}

TEST(Hints, FailOnlyWhereThatIsDocumented) {
  const Platform Jetson = *findPlatform("jetson");
  EXPECT_TRUE(hintFails(HintKind::Prefetch, true, Jetson));
  EXPECT_TRUE(hintFails(HintKind::AccessedBy, false, Jetson));
  EXPECT_FALSE(hintFails(HintKind::AccessedBy, true, Jetson));
  EXPECT_FALSE(hintFails(HintKind::ReadMostly, false, Jetson));
  EXPECT_FALSE(hintFails(HintKind::Prefetch, false, *findPlatform("linux")));
}

} // namespace
} // namespace umguard
