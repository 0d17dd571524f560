#include "runtime/support/Elf.h"

#include "runtime/support/Files.h"
#include "runtime/support/Text.h"

#include <cstring>

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

namespace umguard {
namespace {

constexpr std::string_view ManagedSection = "__nv_managed_data__";
/// The bit of `st_other` that marks a cubin's managed symbol.
constexpr unsigned ManagedSymbol = 4;

/// Zeros if it lies outside the image.
template <typename T> T load(std::string_view Image, Elf64_Off At) {
  T Value{};
  if (At <= Image.size() && sizeof Value <= Image.size() - At)
    std::memcpy(&Value, Image.data() + At, sizeof Value);
  return Value;
}

bool isElf64(std::string_view Start) {
  return Start.starts_with(ELFMAG) && load<char>(Start, EI_CLASS) == ELFCLASS64;
}

Elf64_Shdr sectionHeader(std::string_view Image, unsigned Index) {
  return load<Elf64_Shdr>(Image, load<Elf64_Ehdr>(Image, 0).e_shoff +
                                     Index * sizeof(Elf64_Shdr));
}

std::string_view contents(std::string_view Image, const Elf64_Shdr &Section) {
  if (Section.sh_type == SHT_NOBITS || (Section.sh_flags & SHF_COMPRESSED) ||
      Section.sh_offset > Image.size())
    return {};
  return Image.substr(Section.sh_offset, Section.sh_size);
}

/// The name of the first symbol that `Wanted` accepts.
template <typename Fn>
std::optional<std::string_view> findSymbol(std::string_view Image, Fn Wanted) {
  for (unsigned I = 0; I < load<Elf64_Ehdr>(Image, 0).e_shnum; ++I) {
    const Elf64_Shdr Section = sectionHeader(Image, I);
    if (Section.sh_type != SHT_SYMTAB && Section.sh_type != SHT_DYNSYM)
      continue;
    const std::string_view Table = contents(Image, Section);
    for (Elf64_Off At = 0; At < Table.size(); At += sizeof(Elf64_Sym))
      if (const auto Entry = load<Elf64_Sym>(Table, At); Wanted(Entry))
        return stringAt(contents(Image, sectionHeader(Image, Section.sh_link)),
                        Entry.st_name);
  }
  return std::nullopt;
}

bool isFunction(const Elf64_Sym &Entry) {
  return ELF64_ST_TYPE(Entry.st_info) == STT_FUNC;
}

} // namespace

ElfFile::ElfFile(const std::string &Path) {
  const OwnedFile File(open(Path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat Status;
  if (fstat(File.get(), &Status) != 0)
    return;
  const void *Start =
      mmap(nullptr, Status.st_size, PROT_READ, MAP_PRIVATE, File.get(), 0);
  if (Start != MAP_FAILED)
    Image = std::string_view(static_cast<const char *>(Start), Status.st_size);
}

ElfFile::~ElfFile() {
  if (!Image.empty())
    munmap(const_cast<char *>(Image.data()), Image.size());
}

bool ElfFile::empty() const {
  return Image.size() < sizeof(Elf64_Ehdr) || !isElf64(Image);
}

bool ElfFile::namesInterpreter() const {
  const auto Header = load<Elf64_Ehdr>(Image, 0);
  for (unsigned I = 0; !empty() && I < Header.e_phnum; ++I)
    if (load<Elf64_Phdr>(Image, Header.e_phoff + I * sizeof(Elf64_Phdr))
            .p_type == PT_INTERP)
      return true;
  return false;
}

std::optional<std::string_view> ElfFile::section(std::string_view Name) const {
  const auto Header = load<Elf64_Ehdr>(Image, 0);
  const std::string_view Names =
      contents(Image, sectionHeader(Image, Header.e_shstrndx));
  for (unsigned I = 0; !empty() && I < Header.e_shnum; ++I)
    if (const Elf64_Shdr Section = sectionHeader(Image, I);
        stringAt(Names, Section.sh_name) == Name)
      return contents(Image, Section);
  return std::nullopt;
}

std::string_view ElfFile::functionAt(std::uint64_t Offset) const {
  auto Covers = [&](const Elf64_Sym &Entry) {
    return isFunction(Entry) && Offset - Entry.st_value < Entry.st_size;
  };
  return empty() ? "" : findSymbol(Image, Covers).value_or("");
}

std::string_view stringAt(std::string_view Table, std::uint64_t Offset) {
  Table.remove_prefix(std::min<std::uint64_t>(Offset, Table.size()));
  return Table.substr(0, Table.find('\0'));
}

std::optional<ElfFacts> inspectElf(const std::string &Path) {
  const ElfFile File(Path);
  if (File.empty())
    return std::nullopt;
  return ElfFacts{File.namesInterpreter(),
                  File.section(ManagedSection).has_value()};
}

bool deviceCodeHasManagedVariables(const char *Image, std::size_t Bytes) {
  // Read as text, a fat binary ends at a zero byte within its header.
  if (!isElf64(Image))
    return contains(Image, ".attribute(.managed)");
  auto IsManaged = [](const Elf64_Sym &Entry) {
    return !isFunction(Entry) && (Entry.st_other & ManagedSymbol);
  };
  return findSymbol({Image, Bytes}, IsManaged).has_value();
}

std::string managedVariablesRefusal(std::string_view Binary) {
  return std::string(Binary) +
         " has __managed__ variables, which the driver allocates out of the "
         "runtime's reach. Convert them with 'umguard instrument', or pass "
         "--allow-managed-variables to run with them unchecked";
}

} // namespace umguard
