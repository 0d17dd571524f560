#include "runtime/report/LineTable.h"

#include "runtime/support/Elf.h"

#include <filesystem>
#include <vector>

namespace umguard {
namespace {

// The constants of DWARF 5, sections 7.5.6 and 7.22.
enum class Form : std::uint8_t {
  Data2 = 0x05,
  String = 0x08,
  Data1 = 0x0b,
  StringOffset = 0x0e,
  Unsigned = 0x0f,
  Data16 = 0x1e,
  LineStringOffset = 0x1f,
};
enum class Column : std::uint8_t { Path = 1, Directory = 2 };
enum class Opcode : std::uint8_t {
  Extended = 0,
  Copy = 1,
  Advance = 2,
  SetFile = 4,
  ConstantAdvance = 8,
  FixedAdvance = 9,
};
enum class Extended : std::uint8_t { EndSequence = 1, SetAddress = 2 };

/// Reads little-endian data, and zeros past its end.
class Cursor {
public:
  explicit Cursor(std::string_view Bytes) : Rest(Bytes) {}

  bool done() const { return Rest.empty(); }
  void giveUp() { Rest = {}; }

  std::string_view take(std::uint64_t Count) {
    const std::string_view Taken = Rest.substr(0, Count);
    Rest.remove_prefix(Taken.size());
    return Taken;
  }

  std::uint64_t fixed(unsigned Count) {
    std::uint64_t Value = 0;
    for (unsigned Shift = 0; const char Byte : take(Count))
      Value |= std::uint64_t(std::uint8_t(Byte)) << 8 * Shift++;
    return Value;
  }

  std::uint64_t variable() {
    std::uint64_t Value = 0, Byte = 0x80;
    for (unsigned Shift = 0; Byte & 0x80; Shift = (Shift + 7) % 64)
      Value |= ((Byte = fixed(1)) & 0x7F) << Shift;
    return Value;
  }

  std::string_view text() {
    return stringAt(take(stringAt(Rest, 0).size() + 1), 0);
  }

private:
  std::string_view Rest;
};

/// The table of one translation unit.
class LineTable {
public:
  LineTable(const LineSections &Debug, Cursor Header, unsigned OffsetBytes);

  void run(Cursor Program, std::map<Address, std::string> &Files) const;

private:
  struct Entry {
    std::string_view Path;
    std::uint64_t Directory = 0;
  };

  /// What one instruction does to the address, and to the rows.
  struct State {
    Address At = 0;
    bool NamedFile = false;
    bool AddsRow = false;
    bool EndsSequence = false;
  };

  std::vector<Entry> readEntries(Cursor &Header) const;
  /// Either its text or its number.
  Entry readValue(Cursor &Header, Form Encoding) const;
  void step(Cursor &Program, State &Now) const;

  const LineSections &Debug;
  const unsigned OffsetBytes;
  std::uint64_t InstructionBytes = 0, LineRange = 0;
  std::string_view OperandCounts;
  std::string FileOne;
};

LineTable::LineTable(const LineSections &Debug, Cursor Header,
                     unsigned OffsetBytes)
    : Debug(Debug), OffsetBytes(OffsetBytes) {
  InstructionBytes = Header.fixed(1);
  Header.take(3);
  LineRange = Header.fixed(1);
  OperandCounts = Header.take(Header.fixed(1) - 1);
  const std::vector<Entry> Directories = readEntries(Header);
  const std::vector<Entry> Names = readEntries(Header);
  if (LineRange && Names.size() > 1 && Names[1].Directory < Directories.size())
    FileOne =
        (std::filesystem::path(Directories[0].Path) /
         (Names[1].Directory ? Directories[Names[1].Directory].Path : "") /
         Names[1].Path)
            .lexically_normal();
}

std::vector<LineTable::Entry> LineTable::readEntries(Cursor &Header) const {
  std::vector<std::pair<Column, Form>> Columns(Header.fixed(1));
  for (auto &[Holds, Encoding] : Columns) {
    Holds = static_cast<Column>(Header.variable());
    Encoding = static_cast<Form>(Header.variable());
  }
  std::vector<Entry> Entries;
  for (std::uint64_t Left = Header.variable();
       Left > 0 && !Columns.empty() && !Header.done(); --Left) {
    Entry &New = Entries.emplace_back();
    for (const auto &[Holds, Encoding] : Columns) {
      const Entry Value = readValue(Header, Encoding);
      if (Holds == Column::Path)
        New.Path = Value.Path;
      else if (Holds == Column::Directory)
        New.Directory = Value.Directory;
    }
  }
  return Entries;
}

LineTable::Entry LineTable::readValue(Cursor &Header, Form Encoding) const {
  switch (Encoding) {
  case Form::String:
    return {Header.text()};
  case Form::StringOffset:
    return {stringAt(Debug.Strings, Header.fixed(OffsetBytes))};
  case Form::LineStringOffset:
    return {stringAt(Debug.LineStrings, Header.fixed(OffsetBytes))};
  case Form::Data1:
    return {{}, Header.fixed(1)};
  case Form::Data2:
    return {{}, Header.fixed(2)};
  case Form::Unsigned:
    return {{}, Header.variable()};
  case Form::Data16:
    return {Header.take(16)};
  }
  Header.giveUp();
  return {};
}

void LineTable::step(Cursor &Program, State &Now) const {
  const std::uint64_t Code = Program.fixed(1);
  const std::uint64_t FirstSpecial = OperandCounts.size() + 1;
  auto AdvanceAs = [&](std::uint64_t Special) {
    Now.At += (Special - FirstSpecial) / LineRange * InstructionBytes;
  };
  Now.AddsRow = Code >= FirstSpecial || Opcode(Code) == Opcode::Copy;
  if (Code >= FirstSpecial)
    return AdvanceAs(Code);
  switch (Opcode(Code)) {
  case Opcode::Extended: {
    Cursor Operands(Program.take(Program.variable()));
    const auto Kind = static_cast<Extended>(Operands.fixed(1));
    Now.AddsRow = Now.EndsSequence = Kind == Extended::EndSequence;
    if (Kind == Extended::SetAddress)
      Now.At = Operands.fixed(sizeof(Address));
    return;
  }
  case Opcode::Advance:
    Now.At += Program.variable() * InstructionBytes;
    return;
  case Opcode::ConstantAdvance:
    return AdvanceAs(255);
  case Opcode::FixedAdvance:
    Now.At += Program.fixed(2);
    return;
  default:
    Now.NamedFile |= Opcode(Code) == Opcode::SetFile;
    for (char Left = OperandCounts[Code - 1]; Left > 0; --Left)
      Program.variable();
  }
}

void LineTable::run(Cursor Program,
                    std::map<Address, std::string> &Files) const {
  while (!FileOne.empty() && !Program.done()) {
    // From the sequence's first row to its first with a named file.
    std::optional<Range> Implied;
    bool Growing = true;
    for (State Now; !Now.EndsSequence && !Program.done();) {
      step(Program, Now);
      if (!Now.AddsRow || !Growing)
        continue;
      Implied = Range{Implied ? Implied->Begin : Now.At, Now.At};
      Growing = !Now.NamedFile;
    }
    // The linker moves the code that it drops to address 0.
    if (Implied && Implied->Begin)
      for (auto It = Files.lower_bound(Implied->Begin);
           It != Files.end() && It->first < Implied->End; ++It)
        It->second = FileOne;
  }
}

} // namespace

void findImpliedFiles(const LineSections &Debug,
                      std::map<Address, std::string> &Files) {
  for (Cursor All(Debug.Tables); !All.done();) {
    const std::uint64_t Length = All.fixed(4);
    const unsigned OffsetBytes = Length == UINT32_MAX ? 8 : 4;
    Cursor Unit(All.take(OffsetBytes == 8 ? All.fixed(8) : Length));
    if (Unit.fixed(2) != 5)
      continue;
    // The sizes of an address and of a segment.
    Unit.take(2);
    const Cursor Header(Unit.take(Unit.fixed(OffsetBytes)));
    LineTable(Debug, Header, OffsetBytes).run(Unit, Files);
  }
}

} // namespace umguard
