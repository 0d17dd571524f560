#include "runtime/profile/Residency.h"

namespace umguard {

Traffic &Traffic::operator+=(const Traffic &Other) {
  for (auto Field :
       {&Traffic::Launches, &Traffic::CpuFaults, &Traffic::DemandToGpu,
        &Traffic::DemandToHost, &Traffic::DemandBesidePrefetch,
        &Traffic::PrefetchedToGpu, &Traffic::PrefetchedToHost,
        &Traffic::PrefetchRequested, &Traffic::HintCalls})
    this->*Field += Other.*Field;
  return *this;
}

bool RangeHints::reachesRemotely(int Processor) const {
  return !ReadMostly && Preferred != cu::NoSuchDevice &&
         Preferred != Processor && (AccessedBy & bit(Processor));
}

void Residency::advise(Range Pages, Advice What, int Processor) {
  State.update(Pages, [&](Range, Page &P) {
    RangeHints &H = P.Given;
    switch (What) {
    case Advice::SetReadMostly:
      H.ReadMostly = true;
      break;
    case Advice::UnsetReadMostly:
      H.ReadMostly = false;
      P.OnHost &= !P.OnGpu;
      break;
    case Advice::SetPreferredLocation:
      H.Preferred = Processor;
      break;
    case Advice::UnsetPreferredLocation:
      H.Preferred = cu::NoSuchDevice;
      break;
    case Advice::SetAccessedBy:
      H.AccessedBy |= RangeHints::bit(Processor);
      break;
    case Advice::UnsetAccessedBy:
      H.AccessedBy &= ~RangeHints::bit(Processor);
      break;
    }
  });
}

RangeHints Residency::hints(Range Pages) const {
  RangeHints Common = State.at(Pages.Begin).Given;
  State.forEach(Pages, [&](Range, const Page &P) {
    Common.ReadMostly &= P.Given.ReadMostly;
    Common.AccessedBy &= P.Given.AccessedBy;
    if (P.Given.Preferred != Common.Preferred)
      Common.Preferred = cu::NoSuchDevice;
    if (P.Given.LastPrefetch != Common.LastPrefetch)
      Common.LastPrefetch = cu::NoSuchDevice;
  });
  return Common;
}

/// Returns whether data moved.
bool Residency::bringToGpu(Page &P) {
  const bool Moves = P.OnHost && !P.OnGpu;
  P.OnGpu = true;
  P.OnHost &= P.Given.ReadMostly;
  return Moves;
}

/// Returns whether data moved.
bool Residency::bringToHost(Page &P, bool Write) {
  const bool Moves = P.OnGpu && !P.OnHost;
  P.OnHost = true;
  P.OnGpu &= P.Given.ReadMostly && !Write;
  P.Prefetched &= P.OnGpu;
  P.Beside = false;
  return Moves;
}

Traffic Residency::prefetch(Range Pages, int Processor) {
  Traffic Moved;
  Moved.PrefetchRequested = Pages.size();
  State.update(Pages, [&](Range Run, Page &P) {
    P.Given.LastPrefetch = Processor;
    if (Processor == cu::CpuDevice) {
      Moved.PrefetchedToHost += bringToHost(P, false) ? Run.size() : 0;
      return;
    }
    Moved.PrefetchedToGpu += bringToGpu(P) ? Run.size() : 0;
    P.Prefetched = true;
    P.Beside = false;
  });
  return Moved;
}

Traffic Residency::hostAccess(Range Pages, bool Write) {
  Traffic Moved;
  Address Counted = 0;
  State.update(Pages, [&](Range Run, Page &P) {
    if (!P.OnHost || (Write && P.OnGpu)) {
      Range Granules =
          Range{Run.Begin - Pages.Begin, Run.End - Pages.Begin}.widened(
              FaultGranule);
      Granules.Begin = std::max(Granules.Begin, Counted);
      Moved.CpuFaults += Granules.size() / FaultGranule;
      Counted = Granules.End;
    }
    const bool Beside = P.Beside;
    if (!bringToHost(P, Write))
      return;
    Moved.DemandToHost += Run.size();
    Moved.DemandBesidePrefetch += Beside ? Run.size() : 0;
  });
  return Moved;
}

Traffic Residency::launch(Range Allocation, int Device) {
  bool AnyPrefetched = false;
  State.forEach(Allocation,
                [&](Range, const Page &P) { AnyPrefetched |= P.Prefetched; });
  Traffic Moved;
  State.update(Allocation, [&](Range Run, Page &P) {
    if (!P.OnGpu && P.Given.Preferred == cu::CpuDevice &&
        P.Given.reachesRemotely(Device)) {
      P.OnHost = true;
      return;
    }
    if (!P.OnGpu)
      P.Beside = AnyPrefetched;
    Moved.DemandToGpu += bringToGpu(P) ? Run.size() : 0;
  });
  Moved.DemandBesidePrefetch = AnyPrefetched ? Moved.DemandToGpu : 0;
  return Moved;
}

void Residency::overwrite(Range Pages) {
  State.update(Pages, [](Range, Page &P) {
    P.OnGpu = true;
    P.OnHost = P.Beside = false;
  });
}

void Residency::discard(Range Pages) {
  State.update(Pages, [](Range, Page &P) { P = {.Given = P.Given}; });
}

} // namespace umguard
