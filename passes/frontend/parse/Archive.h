// The binary format of the cache. Numbers have 64 bits, and a string or a
// container follows its length.
//
// One function describes a struct to both the writer and the reader:
//
//   void fields(auto &Archive, Location &L) { Archive(L.File, L.Line); }

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_ARCHIVE_H
#define UMGUARD_PASSES_FRONTEND_PARSE_ARCHIVE_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/raw_ostream.h"

#include <concepts>
#include <cstdint>
#include <ranges>
#include <type_traits>
#include <utility>

namespace umguard::frontend {

template <typename T>
concept ArchivedNumber = std::integral<T> || std::is_enum_v<T>;

template <typename T>
concept ArchivedPair = requires { typename T::first_type; };

class ArchiveWriter {
public:
  explicit ArchiveWriter(llvm::raw_ostream &Out) : Out(Out) {}

  void operator()(const auto &...Values) { (write(Values), ...); }

private:
  template <typename T> void write(const T &Value) {
    if constexpr (ArchivedNumber<T>) {
      llvm::support::endian::write(Out, static_cast<std::uint64_t>(Value),
                                   llvm::endianness::little);
    } else if constexpr (std::convertible_to<T, llvm::StringRef>) {
      write(Value.size());
      Out << Value;
    } else if constexpr (std::ranges::range<T>) {
      write(Value.size());
      for (const auto &Element : Value)
        write(Element);
    } else if constexpr (ArchivedPair<T>) {
      (*this)(Value.first, Value.second);
    } else {
      fields(*this, const_cast<T &>(Value));
    }
  }

  llvm::raw_ostream &Out;
};

/// Past the end of its input it reads zeros. A `StringRef` that it fills points
/// into the input.
class ArchiveReader {
public:
  explicit ArchiveReader(llvm::StringRef Bytes) : Rest(Bytes) {}

  void operator()(auto &...Values) { (read(Values), ...); }

private:
  llvm::StringRef take(std::uint64_t Size) {
    return std::exchange(Rest, Rest.substr(Size)).take_front(Size);
  }
  std::uint64_t number() {
    const llvm::StringRef Bytes = take(sizeof(std::uint64_t));
    return Bytes.size() < sizeof(std::uint64_t)
               ? 0
               : llvm::support::endian::read64le(Bytes.data());
  }

  template <typename T> void read(T &Value) {
    if constexpr (ArchivedNumber<T>) {
      Value = static_cast<T>(number());
    } else if constexpr (std::convertible_to<T, llvm::StringRef>) {
      Value = T(take(number()));
    } else if constexpr (requires { typename T::mapped_type; }) {
      for (std::uint64_t Count = number(); Count > 0 && !Rest.empty();
           --Count) {
        typename T::key_type Key{};
        read(Key);
        read(Value[Key]);
      }
    } else if constexpr (std::ranges::range<T>) {
      for (std::uint64_t Count = number(); Count > 0 && !Rest.empty();
           --Count) {
        typename T::value_type Element{};
        read(Element);
        Value.insert(Value.end(), std::move(Element));
      }
    } else {
      fields(*this, Value);
    }
  }

  llvm::StringRef Rest;
};

} // namespace umguard::frontend

#endif
