// Copies and memsets. One with a managed operand goes to an entry point that
// finds each side's kind from its address.

#include "runtime/interpose/Descriptors.h"
#include "runtime/interpose/Hook.h"

namespace umguard {
namespace {

using Side = Operand::Side;
using Size = std::size_t;
using S = cu::StreamHandle;
using enum Operand::Side;

/// `On` is one stream for an asynchronous call, and nothing for a blocking one.
template <typename... Async>
cu::Result run(Call C, std::span<Operand> Operands, Forward Start,
               Async... On) {
  return C.R.transfers().run({C.stream(On...), sizeof...(On) > 0, Operands},
                             Start);
}

/// One of four entry points: blocking or not, and per thread or not.
template <typename... Async>
cu::Symbol &choose(Call C, std::array<cu::Symbol, 4> &Family, Async...) {
  return Family[2 * sizeof...(Async) + C.PerThread];
}

constinit std::array AnyLinear{
    cu::Symbol("cuMemcpy"), cu::Symbol("cuMemcpy_ptds"),
    cu::Symbol("cuMemcpyAsync"), cu::Symbol("cuMemcpyAsync_ptsz")};
constinit std::array AnyPitched{
    cu::Symbol("cuMemcpy2D_v2"), cu::Symbol("cuMemcpy2D_v2_ptds"),
    cu::Symbol("cuMemcpy2DAsync_v2"), cu::Symbol("cuMemcpy2DAsync_v2_ptsz")};

/// `AsGiven` makes the program's own call.
template <typename... Async>
cu::Result runLinear(Call C, Operand To, Operand From, Forward AsGiven,
                     Async... On) {
  std::array Both{To, From};
  auto Start = [&] {
    return Both[0].Managed || Both[1].Managed
               ? choose(C, AnyLinear, On...)
                     .call(Both[0].At, Both[1].At, To.Bytes, On...)
               : AsGiven();
  };
  return run(C, Both, Start, On...);
}

template <Side ToSide, Side FromSide, typename... Async>
cu::Result linear(Call C, Address To, Address From, Size Bytes, Async... On) {
  return runLinear(
      C, {To, Bytes, ToSide, true}, {From, Bytes, FromSide},
      [&] { return C(To, From, Bytes, On...); }, On...);
}

template <typename... Async>
cu::Result peer(Call C, Address To, cu::Context ToOwner, Address From,
                cu::Context FromOwner, Size Bytes, Async... On) {
  return runLinear(
      C, {To, Bytes, Device, true}, {From, Bytes, Device},
      [&] { return C(To, ToOwner, From, FromOwner, Bytes, On...); }, On...);
}

template <typename Descriptor, typename... Async>
cu::Result described(Call C, const Descriptor *Given, Async... On) {
  if (!Given)
    return C(Given, On...);
  CopyDescriptor Copy(*Given);
  return run(C, Copy.Operands, [&] { return C(Copy.updated(), On...); }, On...);
}

template <typename... Async>
cu::Result runWithArray(Call C, cu::Side2D To, cu::Side2D From, Size Bytes,
                        Forward AsGiven, Async... On) {
  CopyDescriptor Copy(cu::Copy2D{From, To, Bytes, 1});
  auto Start = [&] {
    return Copy.Operands[0].Managed || Copy.Operands[1].Managed
               ? choose(C, AnyPitched, On...).call(Copy.updated(), On...)
               : AsGiven();
  };
  return run(C, Copy.Operands, Start, On...);
}

cu::Side2D inArray(cu::Array Which, Size Offset) {
  return {Offset, 0, cu::MemoryType::Opaque, 0, 0, Which, 0};
}

cu::Side2D inMemory(Side Declared, Address At, Size Bytes) {
  return {0,
          0,
          Declared == Host ? cu::MemoryType::Host : cu::MemoryType::Device,
          At,
          At,
          nullptr,
          Bytes};
}

template <Side FromSide, typename... Async>
cu::Result toArray(Call C, cu::Array To, Size Offset, Address From, Size Bytes,
                   Async... On) {
  return runWithArray(
      C, inArray(To, Offset), inMemory(FromSide, From, Bytes), Bytes,
      [&] { return C(To, Offset, From, Bytes, On...); }, On...);
}

template <Side ToSide, typename... Async>
cu::Result fromArray(Call C, Address To, cu::Array From, Size Offset,
                     Size Bytes, Async... On) {
  return runWithArray(
      C, inMemory(ToSide, To, Bytes), inArray(From, Offset), Bytes,
      [&] { return C(To, From, Offset, Bytes, On...); }, On...);
}

cu::Result betweenArrays(Call C, cu::Array To, Size ToOffset, cu::Array From,
                         Size FromOffset, Size Bytes) {
  return C.R.ordering().enqueuePassive(
      C.stream(), [&] { return C(To, ToOffset, From, FromOffset, Bytes); });
}

/// The stream is the last of the others.
template <typename... Rest>
cu::Result batch(Call C, Address *To, Address *From, Size *Bytes, Size Count,
                 Rest... Others) {
  if (!To || !From || !Bytes)
    return C(To, From, Bytes, Count, Others...);
  std::vector<Size> Sizes(Bytes, Bytes + Count);
  std::vector<Operand> Operands;
  for (Size I = 0; I < Count; ++I)
    Operands.insert(Operands.end(), {{To[I], Sizes[I], Either, true},
                                     {From[I], Sizes[I], Either}});
  auto Start = [&] {
    std::array<std::vector<Address>, 2> Sides;
    for (Size I = 0; I < Operands.size(); ++I)
      Sides[I % 2].push_back(Operands[I].At);
    return C(Sides[0].data(), Sides[1].data(), Sizes.data(), Count, Others...);
  };
  return run(C, Operands, Start,
             std::get<sizeof...(Rest) - 1>(std::tie(Others...)));
}

Operand operandOf(const cu::BatchCopy3D &Op, const cu::BatchCopy3D::Side &Of,
                  bool Write) {
  if (Of.Type != Of.IsPointer)
    return {0, 0, Device, Write};
  // Beside an array the sizes count its elements, of at most 16 bytes.
  const Size Element = Op.From.Type == Op.To.Type ? 1 : 16;
  const Size Row = (Of.RowLength ? Of.RowLength : Op.Width) * Element;
  const Size Layer = Of.LayerHeight ? Of.LayerHeight : Op.Height;
  return {Of.At, Row * Layer * Op.Depth, Either, Write, false};
}

/// `Start` gets the copies to pass on.
cu::Result run3D(Call C, std::span<const cu::BatchCopy3D> Given, S On,
                 FunctionRef<cu::Result(cu::BatchCopy3D *)> Start) {
  std::vector Copies(Given.begin(), Given.end());
  std::vector<Operand> Operands;
  for (const cu::BatchCopy3D &Op : Copies)
    Operands.insert(Operands.end(), {operandOf(Op, Op.To, true),
                                     operandOf(Op, Op.From, false)});
  auto StartTranslated = [&] {
    for (Size I = 0; I < Operands.size(); ++I)
      if (Operands[I].Managed)
        (I % 2 ? Copies[I / 2].From : Copies[I / 2].To).At = Operands[I].At;
    return Start(Copies.data());
  };
  return run(C, Operands, StartTranslated, On);
}

/// The stream is the last of the others.
template <typename... Rest>
cu::Result batch3D(Call C, Size Count, cu::BatchCopy3D *Given, Rest... Others) {
  auto Start = [&](cu::BatchCopy3D *Copies) {
    return C(Count, Copies, Others...);
  };
  return Given
             ? run3D(C, {Given, Count},
                     std::get<sizeof...(Rest) - 1>(std::tie(Others...)), Start)
             : Start(Given);
}

cu::Result single3D(Call C, cu::BatchCopy3D *Given, std::uint64_t Flags, S On) {
  auto Start = [&](cu::BatchCopy3D *Copy) { return C(Copy, Flags, On); };
  return Given ? run3D(C, {Given, 1}, On, Start) : Start(Given);
}

cu::Result withAttributes(Call C, Address To, Address From, Size Bytes,
                          void *Attributes, S On) {
  return runLinear(
      C, {To, Bytes, Either, true}, {From, Bytes, Either},
      [&] { return C(To, From, Bytes, Attributes, On); }, On);
}

cu::Result decompress(Call C, void *Batch, Size Count, unsigned Flags,
                      Size *Failed, S On) {
  C.unsupported("the memory that cuMemBatchDecompressAsync uses");
  return passive<4>(C, Batch, Count, Flags, Failed, On);
}

template <typename T, typename... Async>
cu::Result fill(Call C, Address To, T Value, Size Count, Async... On) {
  std::array Target{Operand{To, Count * sizeof(T), Device, true}};
  return run(
      C, Target, [&] { return C(Target[0].At, Value, Count, On...); }, On...);
}

template <typename T, typename... Async>
cu::Result fill2D(Call C, Address To, Size Pitch, T Value, Size Width,
                  Size Rows, Async... On) {
  std::array Target{
      pitchedOperand(To, Width * sizeof(T), Rows, Pitch, Device, true)};
  return run(
      C, Target,
      [&] { return C(Target[0].At, Pitch, Value, Width, Rows, On...); }, On...);
}

using U8 = std::uint8_t;
using U16 = std::uint16_t;
using U32 = std::uint32_t;
using P = void *;

} // namespace

// clang-format off
#define COPY_HOOKS(ONE, BOTH)                                                  \
  BOTH(cuMemcpy, 4000, , _ptds, 3, linear<Either, Either>)                     \
  BOTH(cuMemcpyHtoD, 3020, _v2, _ptds, 3, linear<Device, Host>)                \
  BOTH(cuMemcpyDtoH, 3020, _v2, _ptds, 3, linear<Host, Device>)                \
  BOTH(cuMemcpyDtoD, 3020, _v2, _ptds, 3, linear<Device, Device>)              \
  BOTH(cuMemcpyAsync, 4000, , _ptsz, 4, linear<Either, Either, S>)             \
  BOTH(cuMemcpyHtoDAsync, 3020, _v2, _ptsz, 4, linear<Device, Host, S>)        \
  BOTH(cuMemcpyDtoHAsync, 3020, _v2, _ptsz, 4, linear<Host, Device, S>)        \
  BOTH(cuMemcpyDtoDAsync, 3020, _v2, _ptsz, 4, linear<Device, Device, S>)      \
  BOTH(cuMemcpyPeer, 4000, , _ptds, 5, peer<>)                                 \
  BOTH(cuMemcpyPeerAsync, 4000, , _ptsz, 6, peer<S>)                           \
  BOTH(cuMemcpy2D, 3020, _v2, _ptds, 1, described<cu::Copy2D>)                 \
  BOTH(cuMemcpy2DUnaligned, 3020, _v2, _ptds, 1, described<cu::Copy2D>)        \
  BOTH(cuMemcpy2DAsync, 3020, _v2, _ptsz, 2, described<cu::Copy2D, S>)         \
  BOTH(cuMemcpy3D, 3020, _v2, _ptds, 1, described<cu::Copy3D>)                 \
  BOTH(cuMemcpy3DAsync, 3020, _v2, _ptsz, 2, described<cu::Copy3D, S>)         \
  BOTH(cuMemcpy3DPeer, 4000, , _ptds, 1, described<cu::Copy3D>)                \
  BOTH(cuMemcpy3DPeerAsync, 4000, , _ptsz, 2, described<cu::Copy3D, S>)        \
  BOTH(cuMemcpyHtoA, 3020, _v2, _ptds, 4, toArray<Host>)                       \
  BOTH(cuMemcpyDtoA, 3020, _v2, _ptds, 4, toArray<Device>)                     \
  BOTH(cuMemcpyHtoAAsync, 3020, _v2, _ptsz, 5, toArray<Host, S>)               \
  BOTH(cuMemcpyAtoH, 3020, _v2, _ptds, 4, fromArray<Host>)                     \
  BOTH(cuMemcpyAtoD, 3020, _v2, _ptds, 4, fromArray<Device>)                   \
  BOTH(cuMemcpyAtoHAsync, 3020, _v2, _ptsz, 5, fromArray<Host, S>)             \
  BOTH(cuMemcpyAtoA, 3020, _v2, _ptds, 5, betweenArrays)                       \
  BOTH(cuMemcpyBatchAsync, 12080, , _ptsz, 9, batch<P, P, Size, P, S>)         \
  BOTH(cuMemcpyBatchAsync, 13000, _v2, _ptsz, 8, batch<P, P, Size, S>)         \
  BOTH(cuMemcpy3DBatchAsync, 12080, , _ptsz, 5, batch3D<P, Size, S>)           \
  BOTH(cuMemcpy3DBatchAsync, 13000, _v2, _ptsz, 4, batch3D<Size, S>)           \
  BOTH(cuMemcpyWithAttributesAsync, 13020, , _ptsz, 5, withAttributes)         \
  BOTH(cuMemcpy3DWithAttributesAsync, 13020, , _ptsz, 3, single3D)             \
  BOTH(cuMemBatchDecompressAsync, 12060, , _ptsz, 5, decompress)               \
  BOTH(cuMemsetD8, 3020, _v2, _ptds, 3, fill<U8>)                              \
  BOTH(cuMemsetD16, 3020, _v2, _ptds, 3, fill<U16>)                            \
  BOTH(cuMemsetD32, 3020, _v2, _ptds, 3, fill<U32>)                            \
  BOTH(cuMemsetD8Async, 3020, , _ptsz, 4, fill<U8, S>)                         \
  BOTH(cuMemsetD16Async, 3020, , _ptsz, 4, fill<U16, S>)                       \
  BOTH(cuMemsetD32Async, 3020, , _ptsz, 4, fill<U32, S>)                       \
  BOTH(cuMemsetD2D8, 3020, _v2, _ptds, 5, fill2D<U8>)                          \
  BOTH(cuMemsetD2D16, 3020, _v2, _ptds, 5, fill2D<U16>)                        \
  BOTH(cuMemsetD2D32, 3020, _v2, _ptds, 5, fill2D<U32>)                        \
  BOTH(cuMemsetD2D8Async, 3020, , _ptsz, 6, fill2D<U8, S>)                     \
  BOTH(cuMemsetD2D16Async, 3020, , _ptsz, 6, fill2D<U16, S>)                   \
  BOTH(cuMemsetD2D32Async, 3020, , _ptsz, 6, fill2D<U32, S>)
UMGUARD_DEFINE_HOOKS(copyHooks, COPY_HOOKS)
// clang-format on

} // namespace umguard
