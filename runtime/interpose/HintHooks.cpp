// Prefetch, advise and discard, and the queries that read hints back.

#include "runtime/interpose/Hook.h"

#include <cstring>

namespace umguard {
namespace {

using Size = std::size_t;
using S = cu::StreamHandle;

int processorOf(int Device) { return Device; }

int processorOf(cu::Location Where) {
  if (Where.Type == cu::LocationType::Device)
    return Where.Id < 0 ? cu::NoSuchDevice : Where.Id;
  return Where.Type == cu::LocationType::None ? cu::NoSuchDevice
                                              : cu::CpuDevice;
}

/// The stream is the last of the others.
template <typename Where, typename... Rest>
cu::Result prefetch(Call C, Address At, Size Bytes, Where To, Rest... Others) {
  const Hint Asked{
      .Name = "cudaMemPrefetchAsync",
      .Kind = HintKind::Prefetch,
      .On = C.stream(std::get<sizeof...(Rest) - 1>(std::tie(Others...))),
      .Targets = {{At, Bytes, processorOf(To)}}};
  return C.R.hints().give(Asked, [&] { return C(At, Bytes, To, Others...); });
}

template <typename Where>
cu::Result advise(Call C, Address At, Size Bytes, Advice Given, Where To) {
  if (Given < Advice::SetReadMostly || Given > Advice::UnsetAccessedBy)
    return cu::InvalidValue;
  const Hint Asked{.Name = "cudaMemAdvise",
                   .Kind = adviceKind(static_cast<int>(Given)),
                   .On = std::nullopt,
                   .Given = Given,
                   .Targets = {{At, Bytes, processorOf(To)}}};
  return C.R.hints().give(Asked, [&] { return C(At, Bytes, Given, To); });
}

Hint makeBatch(const char *Name, HintKind Kind, StreamArgument On, Address *At,
               Size *Bytes, Size Count) {
  Hint Asked{.Name = Name, .Kind = Kind, .On = On, .IsBatch = true};
  for (Size I = 0; At && Bytes && I < Count; ++I)
    Asked.Targets.push_back({At[I], Bytes[I], cu::NoSuchDevice});
  return Asked;
}

/// Location `I` holds from range `Firsts[I]` on.
template <HintKind Kind>
cu::Result prefetchBatch(Call C, Address *At, Size *Bytes, Size Count,
                         cu::Location *Places, Size *Firsts, Size PlaceCount,
                         std::uint64_t Flags, S On) {
  if (Flags || !Places || !Firsts || !PlaceCount || Firsts[0] != 0)
    return cu::InvalidValue;
  Hint Asked = makeBatch(Kind == HintKind::Prefetch
                             ? "cudaMemPrefetchBatchAsync"
                             : "cudaMemDiscardAndPrefetchBatchAsync",
                         Kind, C.stream(On), At, Bytes, Count);
  for (Size I = 0, Place = 0; I < Asked.Targets.size(); ++I) {
    Place += Place + 1 < PlaceCount && Firsts[Place + 1] <= I;
    Asked.Targets[I].Processor = processorOf(Places[Place]);
  }
  return C.R.hints().give(Asked, [&] {
    return C(At, Bytes, Count, Places, Firsts, PlaceCount, Flags, On);
  });
}

cu::Result discardBatch(Call C, Address *At, Size *Bytes, Size Count,
                        std::uint64_t Flags, S On) {
  if (Flags)
    return cu::InvalidValue;
  return C.R.hints().give(makeBatch("cudaMemDiscardBatchAsync",
                                    HintKind::Discard, C.stream(On), At, Bytes,
                                    Count),
                          [&] { return C(At, Bytes, Count, Flags, On); });
}

int locationType(int Processor) {
  using enum cu::LocationType;
  return static_cast<int>(Processor == cu::NoSuchDevice ? None
                          : Processor == cu::CpuDevice  ? Host
                                                        : Device);
}

/// The answer's words. Empty for an attribute that does not exist.
std::vector<int> answer(const RangeHints &Given, cu::RangeAttribute Which,
                        Size Words) {
  using enum cu::RangeAttribute;
  switch (Which) {
  case ReadMostly:
    return {Given.ReadMostly};
  case PreferredLocation:
  case PreferredLocationId:
    return {Given.Preferred};
  case LastPrefetchLocation:
  case LastPrefetchLocationId:
    return {Given.LastPrefetch};
  case PreferredLocationType:
    return {locationType(Given.Preferred)};
  case LastPrefetchLocationType:
    return {locationType(Given.LastPrefetch)};
  case AccessedBy:
    std::vector<int> Processors;
    for (int P = cu::CpuDevice; P < 63; ++P)
      if (Given.AccessedBy & RangeHints::bit(P))
        Processors.push_back(P);
    Processors.resize(Words, cu::NoSuchDevice);
    return Processors;
  }
  return {};
}

cu::Result store(void *Out, Size OutBytes, const RangeHints &Given,
                 cu::RangeAttribute Which) {
  const std::vector<int> Words = answer(Given, Which, OutBytes / sizeof(int));
  if (!Out || Words.empty() || Words.size() * sizeof(int) != OutBytes)
    return cu::InvalidValue;
  std::memcpy(Out, Words.data(), OutBytes);
  return cu::Success;
}

cu::Result getAttribute(Call C, void *Out, Size OutBytes,
                        cu::RangeAttribute Which, Address At, Size Bytes) {
  const std::optional<RangeHints> Given =
      C.R.hints().query(Range::sized(At, Bytes));
  return Given ? store(Out, OutBytes, *Given, Which)
               : C(Out, OutBytes, Which, At, Bytes);
}

cu::Result getAttributes(Call C, void **Out, Size *OutBytes,
                         cu::RangeAttribute *Which, Size Count, Address At,
                         Size Bytes) {
  const std::optional<RangeHints> Given =
      C.R.hints().query(Range::sized(At, Bytes));
  if (!Given || !Out || !OutBytes || !Which)
    return C(Out, OutBytes, Which, Count, At, Bytes);
  for (Size I = 0; I < Count; ++I)
    if (const cu::Result Status = store(Out[I], OutBytes[I], *Given, Which[I]))
      return Status;
  return cu::Success;
}

} // namespace

// clang-format off
#define HINT_HOOKS(ONE, BOTH)                                                  \
  BOTH(cuMemPrefetchAsync, 8000, , _ptsz, 4, prefetch<int, S>)                 \
  BOTH(cuMemPrefetchAsync, 12020, _v2, _ptsz, 5,                               \
       prefetch<cu::Location, unsigned, S>)                                    \
  ONE(cuMemAdvise, 8000, , 4, advise<int>)                                     \
  ONE(cuMemAdvise, 12020, _v2, 4, advise<cu::Location>)                        \
  BOTH(cuMemPrefetchBatchAsync, 13000, , _ptsz, 8,                             \
       prefetchBatch<HintKind::Prefetch>)                                      \
  BOTH(cuMemDiscardAndPrefetchBatchAsync, 13000, , _ptsz, 8,                   \
       prefetchBatch<HintKind::DiscardAndPrefetch>)                            \
  BOTH(cuMemDiscardBatchAsync, 13000, , _ptsz, 5, discardBatch)                \
  ONE(cuMemRangeGetAttribute, 8000, , 5, getAttribute)                         \
  ONE(cuMemRangeGetAttributes, 8000, , 6, getAttributes)
UMGUARD_DEFINE_HOOKS(hintHooks, HINT_HOOKS)
// clang-format on

} // namespace umguard
