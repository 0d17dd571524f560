#include "runtime/support/Elf.h"

#include "runtime/support/Files.h"
#include "runtime/support/Text.h"

#include <cstring>

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

namespace umguard {
namespace {

constexpr char ManagedSection[] = "__nv_managed_data__";
/// The bit of `st_other` that marks a cubin's managed symbol.
constexpr unsigned ManagedSymbol = 4;

template <typename T> bool readAt(const OwnedFile &File, Elf64_Off At, T &Out) {
  return pread(File.get(), &Out, sizeof Out, At) == sizeof Out;
}

/// Zeros if it lies outside the image.
template <typename T>
T load(const char *Image, std::size_t Bytes, Elf64_Off At) {
  T Value{};
  if (At <= Bytes && sizeof Value <= Bytes - At)
    std::memcpy(&Value, Image + At, sizeof Value);
  return Value;
}

bool isElf64(const void *Start) {
  const char *Text = static_cast<const char *>(Start);
  return std::strncmp(Text, ELFMAG, SELFMAG) == 0 &&
         Text[EI_CLASS] == ELFCLASS64;
}

bool hasManagedSection(const OwnedFile &File, const Elf64_Ehdr &Header) {
  auto Section = [&](unsigned Index, Elf64_Shdr &Out) {
    return readAt(File, Header.e_shoff + Index * sizeof Out, Out);
  };
  Elf64_Shdr Names, Current;
  if (!Section(Header.e_shstrndx, Names))
    return false;
  for (unsigned I = 0; I < Header.e_shnum && Section(I, Current); ++I) {
    char Name[sizeof ManagedSection];
    if (readAt(File, Names.sh_offset + Current.sh_name, Name) &&
        std::memcmp(Name, ManagedSection, sizeof Name) == 0)
      return true;
  }
  return false;
}

bool cubinHasManagedSymbol(const char *Image, std::size_t Bytes) {
  const auto Header = load<Elf64_Ehdr>(Image, Bytes, 0);
  for (unsigned I = 0; I < Header.e_shnum; ++I) {
    const auto Section =
        load<Elf64_Shdr>(Image, Bytes, Header.e_shoff + I * sizeof(Elf64_Shdr));
    if (Section.sh_type != SHT_SYMTAB || Section.sh_size > Bytes)
      continue;
    for (Elf64_Off At = 0; At < Section.sh_size; At += sizeof(Elf64_Sym)) {
      const auto Entry = load<Elf64_Sym>(Image, Bytes, Section.sh_offset + At);
      if (ELF64_ST_TYPE(Entry.st_info) != STT_FUNC &&
          (Entry.st_other & ManagedSymbol))
        return true;
    }
  }
  return false;
}

} // namespace

std::optional<ElfFacts> inspectElf(const std::string &Path) {
  const OwnedFile File(open(Path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  Elf64_Ehdr Header;
  if (!readAt(File, 0, Header) || !isElf64(&Header))
    return std::nullopt;
  ElfFacts Facts;
  Elf64_Phdr Segment;
  for (unsigned I = 0; I < Header.e_phnum; ++I)
    if (readAt(File, Header.e_phoff + I * sizeof Segment, Segment))
      Facts.Dynamic |= Segment.p_type == PT_INTERP;
  Facts.ManagedVariables = hasManagedSection(File, Header);
  return Facts;
}

bool deviceCodeHasManagedVariables(const char *Image, std::size_t Bytes) {
  // Read as text, a fat binary ends at a zero byte within its header.
  return isElf64(Image) ? cubinHasManagedSymbol(Image, Bytes)
                        : contains(Image, ".attribute(.managed)");
}

std::string managedVariablesRefusal(std::string_view Binary) {
  return std::string(Binary) +
         " has __managed__ variables, which the driver allocates out of the "
         "runtime's reach. Convert them with 'umguard instrument', or pass "
         "--allow-managed-variables to run with them unchecked";
}

} // namespace umguard
