#include "runtime/support/LoadedBinaries.h"

#include "runtime/support/Files.h"
#include "runtime/support/Range.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

namespace umguard {
namespace {

using DynamicTable = std::array<Elf64_Xword, DT_NUM>;

/// By tag. The loader has already made the addresses among them absolute.
DynamicTable dynamicTable(const dl_phdr_info &Info) {
  DynamicTable Table{};
  for (const Elf64_Phdr &Segment : std::span(Info.dlpi_phdr, Info.dlpi_phnum))
    if (Segment.p_type == PT_DYNAMIC)
      for (const auto *Entry =
               reinterpret_cast<Elf64_Dyn *>(Info.dlpi_addr + Segment.p_vaddr);
           Entry->d_tag != DT_NULL; ++Entry)
        if (Entry->d_tag > 0 && Entry->d_tag < DT_NUM)
          Table[Entry->d_tag] = Entry->d_un.d_val;
  return Table;
}

} // namespace

std::filesystem::path LoadedBinary::path() const {
  return *Info.dlpi_name ? Info.dlpi_name : ownExecutable();
}

void LoadedBinary::forEachImport(
    FunctionRef<void(const char *, void *)> Visit) const {
  const DynamicTable Table = dynamicTable(Info);
  const auto *Symbols = reinterpret_cast<Elf64_Sym *>(Table[DT_SYMTAB]);
  for (const auto &[Start, Bytes] :
       {std::pair(DT_RELA, DT_RELASZ), std::pair(DT_JMPREL, DT_PLTRELSZ)})
    for (const Elf64_Rela &Slot :
         std::span(reinterpret_cast<Elf64_Rela *>(Table[Start]),
                   Table[Bytes] / sizeof(Elf64_Rela))) {
      const Elf64_Xword Index = ELF64_R_SYM(Slot.r_info);
      if (Index == 0 || Symbols[Index].st_shndx != SHN_UNDEF)
        continue;
      void *Bound = nullptr;
      std::memcpy(&Bound, pointerTo(Info.dlpi_addr + Slot.r_offset),
                  sizeof Bound);
      Visit(pointerTo(Table[DT_STRTAB] + Symbols[Index].st_name), Bound);
    }
}

bool LoadedBinary::hasText(std::string_view Text) const {
  return std::ranges::any_of(
      std::span(Info.dlpi_phdr, Info.dlpi_phnum), [&](const Elf64_Phdr &Part) {
        return Part.p_type == PT_LOAD &&
               (Part.p_flags & (PF_R | PF_W)) == PF_R &&
               memmem(pointerTo(Info.dlpi_addr + Part.p_vaddr), Part.p_filesz,
                      Text.data(), Text.size());
      });
}

bool LoadedBinary::hasConstantAt(const void *At) const {
  return std::ranges::any_of(
      std::span(Info.dlpi_phdr, Info.dlpi_phnum), [&](const Elf64_Phdr &Part) {
        return Part.p_type == PT_LOAD && !(Part.p_flags & PF_W) &&
               Range::sized(Info.dlpi_addr + Part.p_vaddr, Part.p_filesz)
                   .contains(addressOf(At));
      });
}

void forEachLoadedBinary(FunctionRef<void(const LoadedBinary &)> Visit) {
  dl_iterate_phdr(
      [](dl_phdr_info *Info, std::size_t, void *Visitor) {
        (*static_cast<decltype(Visit) *>(Visitor))(LoadedBinary(*Info));
        return 0;
      },
      &Visit);
}

} // namespace umguard
