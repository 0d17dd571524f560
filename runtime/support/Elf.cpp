#include "runtime/support/Elf.h"

#include "runtime/support/Files.h"
#include "runtime/support/FunctionRef.h"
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
/// `SHF_COMPRESSED`, which older headers lack.
constexpr Elf64_Xword Compressed = 1 << 11;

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
  if (Section.sh_type == SHT_NOBITS || (Section.sh_flags & Compressed) ||
      Section.sh_offset > Image.size())
    return {};
  return Image.substr(Section.sh_offset, Section.sh_size);
}

bool namesInterpreter(std::string_view Image) {
  const auto Header = load<Elf64_Ehdr>(Image, 0);
  for (unsigned I = 0; I < Header.e_phnum; ++I)
    if (load<Elf64_Phdr>(Image, Header.e_phoff + I * sizeof(Elf64_Phdr))
            .p_type == PT_INTERP)
      return true;
  return false;
}

std::string_view stringAt(std::string_view Image, unsigned Table,
                          std::size_t At) {
  const std::string_view Names = contents(Image, sectionHeader(Image, Table));
  return At < Names.size() ? Names.substr(At, Names.find('\0', At) - At) : "";
}

std::string_view sectionName(std::string_view Image, unsigned Index) {
  return stringAt(Image, load<Elf64_Ehdr>(Image, 0).e_shstrndx,
                  sectionHeader(Image, Index).sh_name);
}

bool hasSection(std::string_view Image, std::string_view Name) {
  for (unsigned I = 0; I < load<Elf64_Ehdr>(Image, 0).e_shnum; ++I)
    if (sectionName(Image, I) == Name)
      return true;
  return false;
}

/// Visits each symbol with its name.
void forEachSymbol(
    std::string_view Cubin,
    FunctionRef<void(const Elf64_Sym &, std::string_view)> Visit) {
  for (unsigned I = 0; I < load<Elf64_Ehdr>(Cubin, 0).e_shnum; ++I) {
    const Elf64_Shdr Section = sectionHeader(Cubin, I);
    if (Section.sh_type != SHT_SYMTAB && Section.sh_type != SHT_DYNSYM)
      continue;
    const std::string_view Table = contents(Cubin, Section);
    for (Elf64_Off At = 0; At < Table.size(); At += sizeof(Elf64_Sym)) {
      const auto Entry = load<Elf64_Sym>(Table, At);
      Visit(Entry, stringAt(Cubin, Section.sh_link, Entry.st_name));
    }
  }
}

bool hasManagedSymbol(std::string_view Cubin) {
  bool Found = false;
  forEachSymbol(Cubin, [&](const Elf64_Sym &Entry, std::string_view) {
    Found |= ELF64_ST_TYPE(Entry.st_info) != STT_FUNC &&
             (Entry.st_other & ManagedSymbol);
  });
  return Found;
}

} // namespace

std::optional<ElfFacts> inspectElf(const std::string &Path) {
  const OwnedFile File(open(Path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat Status;
  if (fstat(File.get(), &Status) != 0)
    return std::nullopt;
  void *Start =
      mmap(nullptr, Status.st_size, PROT_READ, MAP_PRIVATE, File.get(), 0);
  if (Start == MAP_FAILED)
    return std::nullopt;
  const std::string_view Image(static_cast<char *>(Start), Status.st_size);
  std::optional<ElfFacts> Facts;
  if (Image.size() >= sizeof(Elf64_Ehdr) && isElf64(Image))
    Facts = {namesInterpreter(Image), hasSection(Image, ManagedSection)};
  munmap(Start, Image.size());
  return Facts;
}

bool deviceCodeHasManagedVariables(const char *Image, std::size_t Bytes) {
  // Read as text, a fat binary ends at a zero byte within its header.
  if (!isElf64(Image))
    return contains(Image, ".attribute(.managed)");
  return hasManagedSymbol({Image, Bytes});
}

std::optional<std::vector<DeviceVariable>>
cubinVariables(std::string_view Image) {
  if (!isElf64(Image))
    return std::nullopt;
  std::vector<DeviceVariable> Found;
  forEachSymbol(Image, [&](const Elf64_Sym &Entry, std::string_view Name) {
    if (Entry.st_size == 0 || Entry.st_size % sizeof(void *) != 0 ||
        Entry.st_shndx >= load<Elf64_Ehdr>(Image, 0).e_shnum ||
        ELF64_ST_TYPE(Entry.st_info) == STT_SECTION)
      return;
    // The other constant banks hold parameters and the compiler's own data.
    const std::string_view Section = sectionName(Image, Entry.st_shndx);
    const bool Constant = Section == ".nv.constant3";
    if (Constant || Section.starts_with(".nv.global"))
      Found.push_back({std::string(Name), Constant});
  });
  return Found;
}

bool importsFunction(std::string_view Image, std::string_view Name) {
  bool Found = false;
  if (isElf64(Image))
    forEachSymbol(Image, [&](const Elf64_Sym &Entry, std::string_view Own) {
      Found |= Entry.st_shndx == SHN_UNDEF && Own == Name;
    });
  return Found;
}

std::string managedVariablesRefusal(std::string_view Binary) {
  return std::string(Binary) +
         " has __managed__ variables, which the driver allocates out of the "
         "runtime's reach. Build it with 'umguard compile nvcc ...', or in "
         "CMake with "
         "'-DCMAKE_CUDA_COMPILER_LAUNCHER=umguard;compile'. Or convert its "
         "sources with "
         "'umguard instrument', or pass --allow-managed-variables to run with "
         "them unchecked";
}

} // namespace umguard
