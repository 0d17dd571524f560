#include "common/ownership/Ownership.h"

#include <gtest/gtest.h>

namespace umguard {
namespace {

constexpr Stream Legacy{1, StreamKind::Legacy, 0};
constexpr Stream Blocking{2, StreamKind::Blocking, 0};
constexpr Stream OtherBlocking{3, StreamKind::Blocking, 0};
constexpr Stream Free{4, StreamKind::NonBlocking, 0};
constexpr Stream OtherFree{5, StreamKind::NonBlocking, 0};
constexpr Stream OnSecondDevice{6, StreamKind::Blocking, 1};
constexpr HandleId Event = 7;
constexpr WorkTag First = 1;
constexpr WorkTag Second = 2;
constexpr WorkTag Callback = 3;
constexpr ManagedMemory Global{1, AttachKind::Global};
constexpr ManagedMemory ForHost{2, AttachKind::Host};

Ownership running(Stream On) {
  Ownership Gpu;
  Gpu.enqueue(On, First);
  return Gpu;
}

bool waitCovers(Stream Waited, Stream Busy) {
  Ownership Gpu = running(Busy);
  Gpu.synchronizeStream(Waited);
  return !Gpu.blocker(Global);
}

TEST(Ownership, WorkOwnsGlobalMemoryOnly) {
  const Ownership Gpu = running(Free);
  EXPECT_TRUE(Gpu.blocker(Global));
  EXPECT_FALSE(Gpu.blocker(ForHost));
  EXPECT_FALSE(Gpu.deviceMayAccess(ForHost, Free));
}

TEST(Ownership, PassiveWorkOwnsNothing) {
  Ownership Gpu;
  Gpu.enqueue(Legacy, First, WorkKind::Passive);
  EXPECT_FALSE(Gpu.blocker(Global));
}

TEST(Ownership, StreamWaits) {
  EXPECT_TRUE(waitCovers(Free, Free));
  EXPECT_TRUE(waitCovers(Legacy, Blocking));
  EXPECT_FALSE(waitCovers(Legacy, Free));
  EXPECT_FALSE(waitCovers(Legacy, OnSecondDevice));
  EXPECT_FALSE(waitCovers(Blocking, OtherBlocking));
  EXPECT_FALSE(waitCovers(Free, Legacy));
}

TEST(Ownership, LegacyWorkLinksBlockingStreams) {
  Ownership Gpu = running(Blocking);
  Gpu.enqueue(Legacy, Second, WorkKind::Passive);
  Gpu.enqueue(OtherBlocking, Second);
  Gpu.synchronizeStream(OtherBlocking);
  EXPECT_TRUE(Gpu.pending().empty());
}

TEST(Ownership, DeviceWaitLeavesOtherDevices) {
  Ownership Gpu = running(Free);
  Gpu.enqueue(OnSecondDevice, Second);
  Gpu.synchronizeDevice(0);
  ASSERT_EQ(Gpu.pending().size(), 1U);
  EXPECT_EQ(Gpu.pending()[0].Tag, Second);
}

TEST(Ownership, EventCoversOnlyEarlierWork) {
  Ownership Gpu = running(Free);
  Gpu.recordEvent(Event, Free);
  Gpu.enqueue(Free, Second);
  Gpu.synchronizeEvent(Event);
  ASSERT_EQ(Gpu.pending().size(), 1U);
  EXPECT_EQ(Gpu.pending()[0].Tag, Second);
}

TEST(Ownership, NewRecordReplacesTheOld) {
  Ownership Gpu = running(Free);
  Gpu.recordEvent(Event, Free);
  Gpu.recordEvent(Event, OtherFree);
  Gpu.synchronizeEvent(Event);
  EXPECT_TRUE(Gpu.blocker(Global));
}

TEST(Ownership, StreamKeepsTheRecordThatItWaitedFor) {
  Ownership Gpu = running(Free);
  Gpu.recordEvent(Event, Free);
  Gpu.waitEvent(OtherFree, Event);
  Gpu.destroyEvent(Event);
  Gpu.synchronizeStream(OtherFree);
  EXPECT_FALSE(Gpu.blocker(Global));
}

TEST(Ownership, RepeatedWorkTakesNoRoom) {
  Ownership Gpu = running(Free);
  const Ownership Once = Gpu;
  Gpu.enqueue(Free, First);
  EXPECT_EQ(Gpu, Once);
}

TEST(Ownership, AttachedMemoryAnswersToOneStream) {
  Ownership Gpu;
  Gpu.attach(Free, Global, AttachKind::Single);
  Gpu.enqueue(OtherFree, First);
  EXPECT_FALSE(Gpu.blocker(Global));
  EXPECT_FALSE(Gpu.deviceMayAccess(Global, OtherFree));
  Gpu.enqueue(Free, Second);
  EXPECT_TRUE(Gpu.blocker(Global));
}

TEST(Ownership, AttachTakesEffectInStreamOrder) {
  Ownership Gpu = running(Free);
  Gpu.attach(Free, Global, AttachKind::Host);
  Gpu.enqueue(OtherFree, Second);
  EXPECT_TRUE(Gpu.blocker(Global));
  Gpu.synchronizeStream(Free);
  EXPECT_FALSE(Gpu.blocker(Global));
}

TEST(Ownership, StrictAttachNeedsAWait) {
  Ownership Gpu(/*Strict=*/true);
  Gpu.attach(Free, Global, AttachKind::Single);
  Gpu.enqueue(OtherFree, First);
  EXPECT_TRUE(Gpu.blocker(Global));
  Gpu.synchronizeStream(Free);
  EXPECT_FALSE(Gpu.blocker(Global));
}

TEST(Ownership, DestroyedStreamRestoresTheInitialFlag) {
  Ownership Gpu;
  for (const ManagedMemory &Memory : {Global, ForHost})
    Gpu.attach(Free, Memory, AttachKind::Single);
  Gpu.destroyStream(Free);
  EXPECT_EQ(Gpu.attachment(Global).Kind, AttachKind::Global);
  EXPECT_EQ(Gpu.attachment(ForHost).Kind, AttachKind::Host);
}

TEST(Ownership, HostFunctionSeesItsStreamIdle) {
  Ownership Gpu = running(Free);
  Gpu.enqueue(Free, Callback, WorkKind::HostFunction);
  Gpu.enqueue(Free, Second);
  EXPECT_FALSE(Gpu.insideHostFunction(Callback).blocker(Global));
  Gpu.enqueue(OtherFree, Second);
  EXPECT_TRUE(Gpu.insideHostFunction(Callback).blocker(Global));
}

TEST(Ownership, SignalFromHostFunctionLeavesLaterWork) {
  Ownership Gpu = running(Free);
  Gpu.enqueue(Free, Callback, WorkKind::HostFunction);
  Gpu.enqueue(Free, Second);
  Gpu.completeHostFunction(Callback);
  ASSERT_EQ(Gpu.pending().size(), 1U);
  EXPECT_EQ(Gpu.pending()[0].Tag, Second);
}

TEST(Ownership, CaptureSpreadsThroughEvents) {
  Ownership Gpu;
  Gpu.beginCapture(Free);
  Gpu.recordEvent(Event, Free);
  Gpu.waitEvent(OtherFree, Event);
  EXPECT_EQ(Gpu.captureOf(OtherFree.Id), Free.Id);
  Gpu.endCapture(Free);
  EXPECT_FALSE(Gpu.capturing());
}

TEST(Ownership, MarkLeavesOutLaterWork) {
  Ownership Gpu = running(Free);
  Gpu.markDevice(Event, 0);
  Gpu.enqueue(OtherFree, Second);
  Gpu.synchronizeEvent(Event);
  ASSERT_EQ(Gpu.pending().size(), 1U);
  EXPECT_EQ(Gpu.pending()[0].Tag, Second);
}

TEST(Ownership, TagsDoNotKeepStatesApart) {
  Ownership Other;
  Other.enqueue(Free, Second);
  EXPECT_TRUE(running(Free).behavesLike(Other));
  EXPECT_FALSE(running(OtherFree).behavesLike(Other));
}

TEST(Ownership, MergeDoubtsWorkThatOneSideLacks) {
  Ownership Gpu = running(Free);
  Gpu.merge(Ownership(), /*KeepCertain=*/false);
  ASSERT_TRUE(Gpu.blocker(Global));
  EXPECT_FALSE(Gpu.blocker(Global)->IsPending.must());
}

} // namespace
} // namespace umguard
