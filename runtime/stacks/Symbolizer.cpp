#include "runtime/stacks/Symbolizer.h"

#include "runtime/stacks/Addr2line.h"
#include "runtime/stacks/Signatures.h"
#include "runtime/support/Files.h"

#include <cstring>
#include <filesystem>

#include <backtrace.h>
#include <link.h>

namespace umguard {
namespace {

/// A module without debug information is no error: its frames have no lines.
void ignoreError(void *, const char *, int) {}

/// Counts the modules that have since been unloaded too.
std::uint64_t modulesLoaded() {
  std::uint64_t Count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info *Module, std::size_t, void *Out) {
        *static_cast<std::uint64_t *>(Out) = Module->dlpi_adds;
        return 1;
      },
      &Count);
  return Count;
}

/// Drops the suffix of a part or a copy of a function, as in `main.cold`.
std::string functionOfSymbol(const char *Symbol) {
  return demangle(std::string(Symbol, std::strcspn(Symbol, ".")).c_str());
}

int addFrame(void *Out, std::uintptr_t, const char *File, int Line,
             const char *Function) {
  Frame &New = static_cast<std::vector<Frame> *>(Out)->emplace_back();
  if (Function)
    New.Function = demangle(Function);
  if (File && Line > 0)
    New.Loc = {std::filesystem::path(File).lexically_normal(),
               static_cast<unsigned>(Line)};
  return 0;
}

void nameFrame(void *Out, std::uintptr_t, const char *Symbol, std::uintptr_t,
               std::uintptr_t) {
  if (Symbol)
    static_cast<Frame *>(Out)->Function = functionOfSymbol(Symbol);
}

} // namespace

Symbolizer::Symbolizer(bool Enabled, const std::string &Program)
    : Enabled(Enabled), Program(Program.empty() ? "" : findProgram(Program)) {}

std::vector<Frame> Symbolizer::askLibrary(Address At) {
  // A state knows only the modules that were loaded before its first use.
  if (const std::uint64_t Loaded = modulesLoaded(); Loaded != ModulesRead) {
    DebugInfo =
        backtrace_create_state(nullptr, /*threaded=*/0, ignoreError, nullptr);
    ModulesRead = Loaded;
  }
  std::vector<Frame> Frames;
  backtrace_pcinfo(DebugInfo, At, addFrame, ignoreError, &Frames);
  if (Frames.empty())
    Frames.emplace_back();
  // Only its symbol has the parameters of a static function.
  backtrace_syminfo(DebugInfo, At, nameFrame, ignoreError, &Frames.back());
  return Frames;
}

std::vector<Frame> Symbolizer::resolve(Address At) {
  const Frame Place = locateInModule(At);
  if (Place.moduleName().starts_with("libumguard_rt"))
    return {};
  std::vector<Frame> Frames;
  if (Enabled && !Place.Module.empty())
    Frames = Program.empty() ? askLibrary(At) : askAddr2line(Program, Place);
  if (Frames.empty())
    return {Place};
  for (Frame &Named : Frames) {
    Named.Module = Place.Module;
    Named.Offset = Place.Offset;
  }
  return Frames;
}

std::vector<Frame> Symbolizer::nativeFrames(StackRef Calls) {
  std::vector<Frame> Frames;
  for (const Address At : Calls->Native) {
    const auto [Entry, IsNew] = Known.try_emplace(At);
    if (IsNew)
      Entry->second = resolve(At);
    for (const Frame &Next : Entry->second) {
      if (!Calls->Python.empty() && isInterpreter(Next))
        return Frames;
      Frames.push_back(Next);
      if (Next.Function == "main")
        return Frames;
    }
  }
  return Frames;
}

std::vector<Frame> Symbolizer::frames(StackRef Calls) {
  std::vector<Frame> Frames = nativeFrames(Calls);
  for (const PythonFrame &Next : Calls->Python)
    Frames.push_back(
        {Next.Function, {Next.File, Next.Line}, "", 0, /*IsPython=*/true});
  return Frames;
}

} // namespace umguard
