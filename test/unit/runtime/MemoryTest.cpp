// The heap and the pager, on a backing whose device is a vector.

#include "runtime/backing/HostMemory.h"
#include "runtime/backing/ServiceThread.h"
#include "runtime/core/GraphOrder.h"
#include "runtime/state/SmallObjects.h"

#include <gtest/gtest.h>

#include <cstring>
#include <deque>
#include <random>

#include <sys/mman.h>

namespace umguard {
namespace {

class VectorRegion final : public Region {
public:
  explicit VectorRegion(std::uint64_t Bytes) : Device(Bytes) {
    Addresses =
        Range::sized(addressOf(mmap(nullptr, Bytes, PROT_NONE,
                                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)),
                     Bytes);
    EXPECT_TRUE(Host.map(Addresses, PROT_NONE));
  }
  ~VectorRegion() override {
    release();
    munmap(pointerTo(Addresses.Begin), Addresses.size());
  }
  void release() override { Host.unmap(); }
  char *view(Address At) override { return Host.view(At); }
  char &onDevice(Address At) { return Device[At - Addresses.Begin]; }

private:
  HostMemory Host;
  std::vector<char> Device;
};

struct VectorBacking final : Backing {
  VectorBacking() : Backing({.TwoCopies = true, .Emulated = true}) {}
  cu::Result create(std::uint64_t Bytes, const Placement &,
                    std::unique_ptr<Region> &Out) override {
    Out = std::make_unique<VectorRegion>(Bytes);
    return cu::Success;
  }
};

char &onDevice(Region &In, Address At) {
  return static_cast<VectorRegion &>(In).onDevice(At);
}

class Memory : public testing::Test {
protected:
  static constexpr std::size_t Budget = 64;

  Extent &allocate(std::uint64_t Bytes) {
    Extent &New = Extents.emplace_back();
    EXPECT_EQ(Spaces.take(Bytes, {}, New), cu::Success);
    Pages.add(New);
    return New;
  }

  /// What a fault does.
  char &touch(Extent &E, Address At, Access Wanted) {
    if (Pages.accessAt(At) < Wanted) {
      ++Faults;
      EXPECT_TRUE(Pages.open(E, Pages.blockFor(E, At), Wanted));
    }
    return *pointerTo(At);
  }

  void launch() {
    std::vector<Extent *> All;
    for (Extent &E : Extents)
      All.push_back(&E);
    Pages.close(All);
  }

  void move(std::span<const Move> Moves, Toward To) {
    for (const auto &[In, Part] : Moves) {
      char *Host = In->view(Part.Begin), *Device = &onDevice(*In, Part.Begin);
      const bool Down = To == Toward::Host;
      std::memcpy(Down ? Host : Device, Down ? Device : Host, Part.size());
      (Down ? Downloaded : Uploaded) += Part.size();
      ++Copies;
    }
  }

  VectorBacking Store;
  Heap Spaces{Store};
  Pager Pages{[this](auto Moves, Toward To) { move(Moves, To); }, Budget};
  std::deque<Extent> Extents;
  std::uint64_t Uploaded = 0, Downloaded = 0, Copies = 0, Faults = 0;
};

TEST_F(Memory, AnEndPointerIsInNoOtherAllocation) {
  const Range First = allocate(pageSize()).Pages, Second = allocate(1).Pages;
  EXPECT_FALSE(Second.contains(First.Begin + pageSize()));
  EXPECT_EQ(Second.Begin % pageSize(), 0U);
  EXPECT_TRUE(mayBeManaged(Second.Begin));
  EXPECT_FALSE(mayBeManaged(addressOf(&Faults)));
}

TEST_F(Memory, AGlanceMovesOnePageAndUploadsNothing) {
  Extent &E = allocate(8 * MiB);
  launch();
  onDevice(*E.In, E.Pages.Begin + MiB) = 7;
  EXPECT_EQ(touch(E, E.Pages.Begin + MiB, Access::Read), 7);
  launch();
  EXPECT_EQ(Downloaded, pageSize());
  EXPECT_EQ(Uploaded, 0U);
  EXPECT_EQ(Pages.accessAt(E.Pages.Begin + MiB), Access::None);
}

TEST_F(Memory, AFirstSweepTakesFewFaultsAndFetchesNothing) {
  Extent &E = allocate(16 * MiB);
  for (Address At = E.Pages.Begin; At < E.Pages.End; At += pageSize())
    touch(E, At, Access::Write) = 1;
  launch();
  EXPECT_LE(Faults, 10U);
  EXPECT_EQ(Downloaded, 0U);
  EXPECT_EQ(Uploaded, 16 * MiB);
}

TEST_F(Memory, ScatteredAccessesMoveLittle) {
  Extent &E = allocate(64 * MiB);
  launch();
  for (Address At = E.Pages.Begin + MiB; At < E.Pages.End; At += 4 * MiB)
    touch(E, At, Access::Write) = touch(E, At, Access::Read);
  EXPECT_LE(Downloaded, MiB);
}

TEST_F(Memory, ABackwardSweepTakesFewFaults) {
  Extent &E = allocate(16 * MiB);
  for (Address At = E.Pages.End; At > E.Pages.Begin; At -= pageSize())
    touch(E, At - 1, Access::Read);
  EXPECT_LE(Faults, 10U);
}

TEST_F(Memory, HugePagesKeepTheirContents) {
  HostMemory Host;
  const Range At = reserveAddresses(2 * HugePageBytes + pageSize());
  ASSERT_EQ(At.Begin % HugePageBytes, 0U);
  ASSERT_TRUE(Host.map(At, PROT_READ | PROT_WRITE));
  *pointerTo(At.Begin + MiB) = 3;
  Host.useHugePages(At);
  *Host.view(At.Begin + 3 * MiB) = 4;
  EXPECT_EQ(*Host.view(At.Begin + MiB), 3);
  EXPECT_EQ(*pointerTo(At.Begin + 3 * MiB), 4);
}

TEST_F(Memory, NeighboursGoUpInOneCopy) {
  for (int I = 0; I < 20; ++I) {
    Extent &E = allocate(8);
    touch(E, E.Pages.Begin, Access::Write) = 1;
  }
  launch();
  EXPECT_EQ(Copies, 1U);
}

TEST_F(Memory, TheBudgetClosesPagesButNotHeldOnes) {
  Extent &Held = allocate(8);
  touch(Held, Held.Pages.Begin, Access::Write);
  Pages.hold(Held.Pages);
  for (std::size_t I = 0; I < 3 * Budget; ++I) {
    Extent &E = allocate(pageSize());
    touch(E, E.Pages.Begin, Access::Write) = 5;
  }
  auto IsOpen = [&](const Extent &E) {
    return Pages.accessAt(E.Pages.Begin) != Access::None;
  };
  EXPECT_LE(std::size_t(std::ranges::count_if(Extents, IsOpen)), Budget / 2);
  EXPECT_TRUE(IsOpen(Held));
  ASSERT_FALSE(IsOpen(Extents[1]));
  launch();
  EXPECT_EQ(onDevice(*Extents[1].In, Extents[1].Pages.Begin), 5);
}

TEST_F(Memory, ReusedPagesAreZeroOnBothSides) {
  Extent &Old = allocate(8);
  const Address At = Old.Pages.Begin;
  touch(Old, At, Access::Write) = 9;
  launch();
  Spaces.giveBack(Old, nullptr);
  Extents.clear();
  Extent &New = allocate(16);
  ASSERT_EQ(New.Pages.Begin, At);
  ASSERT_TRUE(New.Reused);
  launch();
  EXPECT_EQ(onDevice(*New.In, At), 0);
}

TEST_F(Memory, BothSidesAlwaysSeeTheLatestWrite) {
  std::mt19937 Random(3);
  for (int I = 0; I < 100; ++I)
    allocate(I % 10 ? 1 + Random() % (8 * pageSize()) : MiB);
  std::map<Address, char> Latest;
  for (int Step = 0; Step < 20000; ++Step) {
    Extent &E = Extents[Random() % Extents.size()];
    const Address At =
        E.Pages.Begin + roundDown(Random() % E.Pages.size(), 2048);
    const unsigned Action = Random() % 200;
    if (Action < 10) {
      if (Action == 0)
        launch();
      else
        Pages.close(E, Range::sized(At, 1), /*GpuWrites=*/true);
      ASSERT_EQ(onDevice(*E.In, At), Latest[At]) << Step;
      onDevice(*E.In, At) = ++Latest[At];
    } else if (Action < 100) {
      ASSERT_EQ(touch(E, At, Access::Read), Latest[At]) << Step;
    } else {
      ASSERT_EQ(++touch(E, At, Access::Write), ++Latest[At]) << Step;
    }
  }
}

TEST_F(Memory, ThreadsNeverGetTheSamePages) {
  std::array<std::vector<Space>, 4> Taken;
  {
    std::vector<std::jthread> Threads;
    for (std::vector<Space> &Own : Taken)
      Threads.emplace_back([&] {
        for (int I = 0; I < 300; ++I) {
          Spaces.take(1 + I % 3 * pageSize(), {}, Own.emplace_back());
          if (I % 2) {
            Spaces.giveBack(Own.back(), nullptr);
            Own.pop_back();
          }
        }
      });
  }
  RangeMap<int> Owners;
  for (const std::vector<Space> &Own : Taken)
    for (const Space &S : Own)
      Owners.update(S.Pages, [](Range, int &Count) { EXPECT_EQ(++Count, 1); });
}

TEST_F(Memory, FreedAllocationsStayKnownForAWhile) {
  AllocationTable Table;
  auto AllocateAndFree = [&] {
    Allocation &A =
        Table.add(allocate(256 * KiB), 256 * KiB, {}, CallSite::here());
    Table.markFreed(A, CallSite::here());
    return Table.quarantine(A);
  };
  AllocateAndFree();
  const Address First = Extents[0].Pages.Begin;
  ASSERT_TRUE(Table.findPointee(First + 256 * KiB));
  EXPECT_FALSE(Table.findPointee(First + 256 * KiB + 1));
  EXPECT_TRUE(Table.find(First)->Freed);
  EXPECT_EQ(Table.liveBytes(0), 0U);
  while (AllocateAndFree().empty())
    ASSERT_LT(Extents.size(), 100U);
  EXPECT_GT(Extents.size(), 50U);
  EXPECT_FALSE(Table.find(First));
}

class Objects : public Memory {
protected:
  Objects() {
    for (int I = 0; I < 2000; ++I) {
      All.push_back(&Table.add(allocate(64), 64, {.Flags = 1}, {}));
      Small.add(*All.back());
    }
  }

  /// The faults that adding 1 to each object takes, followed by a launch.
  std::uint64_t increment(std::span<Allocation *const> Chosen) {
    Faults = Uploaded = 0;
    for (const Allocation *A : Chosen) {
      if (Pages.accessAt(A->Pages.Begin) != Access::Write) {
        ++Faults;
        EXPECT_TRUE(Small.openAround(*A, A->Pages.Begin, Access::Write));
      }
      ++*pointerTo(A->Pages.Begin);
    }
    Small.closeAll();
    return Faults;
  }

  AllocationTable Table;
  SmallObjects Small{Pages};
  std::vector<Allocation *> All;
};

TEST_F(Objects, AWalkInAnyOrderTakesFewFaults) {
  std::ranges::shuffle(All, std::mt19937(7));
  EXPECT_LE(increment(All), All.size() / 20);
  for (int Round = 0; Round < 5; ++Round)
    EXPECT_LE(increment(All), All.size() / 100);
  for (const Allocation *A : All)
    ASSERT_EQ(onDevice(*A->In, A->Pages.Begin), 6);
}

TEST_F(Objects, AFewOfThemMoveLittle) {
  increment(All);
  for (int Round = 0; Round < 20; ++Round)
    increment({&All[5], 1});
  EXPECT_EQ(Uploaded, pageSize());
}

TEST_F(Objects, ARemovedOneStaysClosed) {
  increment(All);
  Small.remove(*All[7]);
  ASSERT_TRUE(Small.openAround(*All[6], All[6]->Pages.Begin, Access::Read));
  EXPECT_EQ(Pages.accessAt(All[7]->Pages.Begin), Access::None);
  EXPECT_EQ(Pages.accessAt(All[8]->Pages.Begin), Access::Read);
}

TEST(ServiceThread, RunsEachTaskElsewhereAndWaits) {
  ServiceThread Service;
  int Runs = 0;
  for (int I = 0; I < 100; ++I)
    Service.run([&, Caller = threadId()] { Runs += threadId() != Caller; });
  EXPECT_EQ(Runs, 100);
}

TEST(GraphOrder, KnowsTheBranchesOfADiamond) {
  GraphOrder Order(5);
  for (const auto &[From, To] : {std::pair(0, 1), {1, 2}, {0, 3}, {2, 4}})
    Order.addEdge(From, To);
  EXPECT_EQ(Order.last(), std::nullopt);
  Order.addEdge(3, 4);
  EXPECT_EQ(Order.last(), 4U);
  EXPECT_EQ(Order.beside(3), (std::vector<std::size_t>{1, 2}));
  EXPECT_TRUE(Order.beside(0).empty());
}

TEST(RangeMap, AgreesWithAnArray) {
  std::mt19937 Random(4);
  RangeMap<int> Map;
  std::array<int, 41> Plain{};
  for (int Step = 0; Step < 2000; ++Step) {
    const Range Part{Random() % 40, Random() % 41};
    const int Value = static_cast<int>(Random() % 3);
    Map.assign(Part, Value);
    for (Address At = Part.Begin; At < Part.End; ++At)
      Plain[At] = Value;
    std::size_t Changes = 0;
    for (Address At = 0; At < Plain.size(); ++At) {
      ASSERT_EQ(Map.at(At), Plain[At]);
      Changes += At > 0 && Plain[At] != Plain[At - 1];
    }
    ASSERT_EQ(Map.boundaries(), Changes);
  }
}

} // namespace
} // namespace umguard
