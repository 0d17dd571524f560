#include "passes/libraries/Schema.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace umguard::libraries {
namespace {

constexpr unsigned MaxPosition = 255;

template <typename Enum> struct Spelling {
  StringLiteral Text;
  Enum Meaning;
};

// Where a value has several spellings, the first is the one that is written.

constexpr Spelling<Role> RoleKeys[] = {
#define UMGUARD_ROLE(Name, Key, Type) {Key, Role::Name},
#include "passes/libraries/Roles.def"
};
constexpr Spelling<Handler> HandlerNames[] = {
    {"none", Handler::None},
#define UMGUARD_HANDLER(Name, Key) {Key, Handler::Name},
#include "passes/libraries/Handlers.def"
};
constexpr Spelling<Resource> ResourceNames[] = {
    {"false", Resource::None},    {"managed", Resource::Managed},
    {"true", Resource::Managed},  {"device", Resource::Device},
    {"pooled", Resource::Pooled}, {"pinned", Resource::Pinned},
    {"host", Resource::Host},     {"stream", Resource::Stream},
    {"event", Resource::Event},   {"managed-pool", Resource::ManagedPool},
    {"handle", Resource::Handle}};
constexpr Spelling<Wait> WaitNames[] = {{"none", Wait::None},
                                        {"stream", Wait::Stream},
                                        {"event", Wait::Event},
                                        {"device", Wait::Device}};
constexpr Spelling<Certainty> CertaintyNames[] = {
    {"always", Certainty::Always},
    {"by-custom", Certainty::ByCustom},
    {"on-success", Certainty::OnSuccess},
    {"on-default-stream", Certainty::OnDefaultStream},
    {"sometimes", Certainty::Sometimes}};
constexpr Spelling<CopyDirection> DirectionNames[] = {
    {"any", CopyDirection::Default},
    {"host-to-host", CopyDirection::HostToHost},
    {"host-to-device", CopyDirection::HostToDevice},
    {"device-to-host", CopyDirection::DeviceToHost},
    {"device-to-device", CopyDirection::DeviceToDevice}};
constexpr Spelling<Hint> HintNames[] = {
    {"none", Hint::None},
    {"prefetch", Hint::Prefetch},
    {"advise", Hint::Advise},
    {"discard", Hint::Discard},
    {"discard-and-prefetch", Hint::DiscardAndPrefetch},
    {"attach", Hint::Attach}};
constexpr Spelling<CallbackTime> CallbackTimeNames[] = {
    {"later", CallbackTime::Later},
    {"after-launches", CallbackTime::Launches},
    {"on-any-thread", CallbackTime::AnyThread},
    {"as-interrupt", CallbackTime::Interrupt},
    {"now", CallbackTime::Now},
    {"on-thread", CallbackTime::Thread},
    {"on-stream", CallbackTime::Stream},
    {"at-exit", CallbackTime::Exit},
    {"at-thread-exit", CallbackTime::ThreadExit}};
constexpr Spelling<ThreadEffect> ThreadEffectNames[] = {
    {"none", ThreadEffect::None},       {"starts", ThreadEffect::Starts},
    {"joins", ThreadEffect::Joins},     {"waits", ThreadEffect::Waits},
    {"signals", ThreadEffect::Signals}, {"locks", ThreadEffect::Locks},
    {"unlocks", ThreadEffect::Unlocks}, {"sleeps", ThreadEffect::Sleeps}};
constexpr Spelling<Returned> ReturnedNames[] = {{"unknown", Returned::Unknown},
                                                {"zero", Returned::Zero},
                                                {"nonzero", Returned::NonZero},
                                                {"stream", Returned::Stream}};

/// The complaint about a word that is none of `Known`.
std::string unknownWord(StringRef What, StringRef Word,
                        ArrayRef<StringRef> Known) {
  constexpr unsigned MaxTypos = 2;
  constexpr std::size_t MaxListed = 10;
  auto Distance = [&](StringRef Other) {
    return Word.edit_distance(Other, /*AllowReplacements=*/true, MaxTypos);
  };
  const StringRef Closest = *std::ranges::min_element(Known, {}, Distance);
  const std::string Complaint = formatv("unknown {0} '{1}'", What, Word);
  if (Distance(Closest) <= MaxTypos)
    return Complaint + "; did you mean '" + Closest.str() + "'?";
  return Known.size() > MaxListed
             ? Complaint
             : Complaint + "; expected one of " + join(Known, ", ");
}

bool isIdentifier(StringRef Text) {
  return !Text.empty() && !isDigit(Text.front()) &&
         all_of(Text, [](char C) { return isAlnum(C) || C == '_'; });
}

std::optional<Argument> parseArgument(StringRef Text) {
  if (Text == "all")
    return Argument{.Is = Argument::From};
  if (Text == "last")
    return Argument{.Is = Argument::Last};
  if (Text == "library")
    return Argument{.Is = Argument::Library};
  if (Text == "result")
    return Argument{.Is = Argument::Result};
  if (Text.size() > 2 && Text.starts_with("(") && Text.ends_with(")"))
    return Argument{.Is = Argument::Typed,
                    .Text = Text.drop_front().drop_back().str()};
  // A parameter may have the name of one of the words above.
  if (Text.consume_front("$"); isIdentifier(Text))
    return Argument{.Is = Argument::Named, .Text = Text.str()};
  Argument Picked{.Is =
                      Text.consume_back("..") ? Argument::From : Argument::At};
  if (Text.getAsInteger(10, Picked.Position) || Picked.Position > MaxPosition)
    return std::nullopt;
  return Picked;
}

/// What makes an entry meaningless, or an effect of it vanish. Empty if
/// nothing.
StringRef inconsistency(const Description &D) {
  if (D.Functions.empty())
    return "a library entry needs the key 'function'";
  if (D.HandledBy != Handler::None)
    return "";
  const bool Touches = !D.CpuReads.empty() || !D.CpuWrites.empty() ||
                       !D.CpuUses.empty() || D.has(Role::Destination) ||
                       D.has(Role::Source);
  if (D.Allocates == Resource::None &&
      (D.has(Role::Allocated) || (D.has(Role::Size) && !Touches)))
    return "'pointer-argument' and 'size-argument' need 'allocates: true'";
  if (D.has(Role::Stream) && !D.Launches && D.Syncs != Wait::Stream &&
      !D.has(Role::StreamReceiver) && D.Returns != Returned::Stream &&
      D.CallbackRuns != CallbackTime::Stream && D.Allocates == Resource::None)
    return "'stream-argument' needs 'launches: true', 'syncs: stream' or "
           "'binds-stream-to'";
  if (D.listsGpuOperands() && !D.Launches)
    return "a key that starts with 'gpu-' needs 'launches: true'";
  if (D.Syncs == Wait::Event && !D.has(Role::Event))
    return "'syncs: event' needs 'event-argument'";
  if (D.StreamOffset && !D.has(Role::Stream))
    return "'stream-offset' needs 'stream-argument'";
  if (!D.KeptBy.empty() && !D.Keeps)
    return "'kept-by' needs 'keeps'";
  if (D.has(Role::CallbackData) && !D.has(Role::Callback))
    return "'callback-data-argument' needs 'callback-argument'";
  if (D.Hints != Hint::None)
    return "'hint' needs 'handler'";
  return "";
}

void mapEntries(yaml::IO &Io, std::vector<Description> &Entries,
                const Description &Group);

/// The node that is being read. Null while writing.
const yaml::Node *currentNode(yaml::IO &Io) {
  return Io.outputting() ? nullptr
                         : static_cast<yaml::Input &>(Io).getCurrentNode();
}

bool hasFailed(yaml::IO &Io) {
  return !Io.outputting() && static_cast<yaml::Input &>(Io).error();
}

SMLoc currentLoc(yaml::IO &Io) {
  const yaml::Node *Node = currentNode(Io);
  return Node ? Node->getSourceRange().Start : SMLoc();
}

/// Reads or writes the value of `Key` with `Map`, if the key is there.
void withKey(yaml::IO &Io, StringRef Key, function_ref<void()> Map) {
  bool UseDefault = false;
  void *Saved = nullptr;
  // NOLINTNEXTLINE(readability-redundant-string-cstr): for LLVM 19
  if (!Io.preflightKey(Key.str().c_str(), /*Required=*/false,
                       /*SameAsDefault=*/false, UseDefault, Saved))
    return;
  Map();
  Io.postflightKey(Saved);
}

/// Reads or writes a list with `Map`. A lone item stands for a list of one.
template <typename Item>
void mapList(yaml::IO &Io, std::vector<Item> &Items, bool OnOneLine,
             function_ref<void(Item &)> Map) {
  if (!Io.outputting() &&
      !isa_and_present<yaml::SequenceNode>(currentNode(Io))) {
    Map(Items.emplace_back());
    return;
  }
  const unsigned Given =
      OnOneLine ? Io.beginFlowSequence() : Io.beginSequence();
  if (!Io.outputting())
    Items.resize(Given);
  for (unsigned I = 0; I < Items.size(); ++I) {
    void *Saved = nullptr;
    if (!(OnOneLine ? Io.preflightFlowElement(I, Saved)
                    : Io.preflightElement(I, Saved)))
      continue;
    Map(Items[I]);
    OnOneLine ? Io.postflightFlowElement(Saved) : Io.postflightElement(Saved);
  }
  OnOneLine ? Io.endFlowSequence() : Io.endSequence();
}

/// Reads or writes one entry. Only the keys in which it differs from its group
/// are written.
class EntryMapper {
public:
  EntryMapper(yaml::IO &Io, Description &Entry, const Description &Group)
      : Io(Io), Entry(Entry), Group(Group) {}

  void map() {
    if (!Io.outputting()) {
      if (!isa_and_present<yaml::MappingNode>(currentNode(Io)))
        return Io.setError("expected 'key: value' pairs");
      Entry = Group;
      Entry.Loc = currentLoc(Io);
      Present = Io.keys();
    }
    Io.beginMapping();
    mapKeys();
    key("entries", !Entry.Entries.empty(), [&] {
      std::vector<Description> Members = std::exchange(Entry.Entries, {});
      mapEntries(Io, Members, Entry);
      Entry.Entries = std::move(Members);
    });
    if (!Io.outputting() && !hasFailed(Io))
      validate();
    Io.endMapping();
  }

private:
  void mapKeys() {
    field("library", &Description::Library);
    field("function", &Description::Functions);
    field("signature", &Description::Signature);
    field("with-parameter", &Description::WithParameters);
    field("c-linkage", &Description::CLinkage);
    field("replaces-body", &Description::ReplacesBody);
    field("system-only", &Description::SystemOnly);
    field("default-allocator-only", &Description::DefaultAllocatorOnly);
    choice("handler", &Description::HandledBy, HandlerNames);
    field("uses-gpu", &Description::BelongsToGpu);
    choice("allocates", &Description::Allocates, ResourceNames);
    key("allocates", /*Differs=*/false,
        [&] { Entry.AllocatesLoc = currentLoc(Io); });
    choice("frees", &Description::Frees, ResourceNames);
    field("launches", &Description::Launches);
    choice("syncs", &Description::Syncs, WaitNames);
    choice("syncs-when", &Description::SyncsWhen, CertaintyNames);
    choice("hint", &Description::Hints, HintNames);
    for (const Spelling<Role> &Key : RoleKeys)
      role(Key.Text, Key.Meaning);
    field("stream-offset", &Description::StreamOffset);
    field("legacy-stream", &Description::LegacyStream);
    choice("direction", &Description::Direction, DirectionNames);
    for (const auto &[Key, Member] : ArgumentLists)
      field(Key, Member);
    field("keeps", &Description::Keeps);
    choice("callback-runs", &Description::CallbackRuns, CallbackTimeNames);
    field("runs-callbacks", &Description::RunsCallbacks);
    choice("threads", &Description::Threads, ThreadEffectNames);
    choice("returns", &Description::Returns, ReturnedNames);
    field("value-size", &Description::ValueSize);
    field("output-offset", &Description::OutputOffset);
    field("null-members", &Description::NullMembers);
    field("accepts-device-memory", &Description::AcceptsDeviceMemory);
    field("throws", &Description::Throws);
    field("fails-with", &Description::FailsWith);
    field("reads-last-error", &Description::ReadsLastError);
  }

  void validate() {
    for (StringRef Key : Present)
      if (!is_contained(Known, Key))
        return withKey(Io, Key,
                       [&] { Io.setError(unknownWord("key", Key, Known)); });
    if (!is_contained(Present, "entries")) {
      if (const StringRef Problem = inconsistency(Entry); !Problem.empty())
        Io.setError(Problem);
    } else if (!Entry.Functions.empty()) {
      Io.setError("an entry has either 'function' or 'entries'");
    }
  }

  void key(StringLiteral Key, bool Differs, function_ref<void()> Map) {
    Known.push_back(Key);
    if (Io.outputting() ? !Differs : !is_contained(Present, Key))
      return;
    withKey(Io, Key, [&] {
      if (isa_and_present<yaml::NullNode>(currentNode(Io)))
        rejectMissingValue(Key);
      else
        Map();
    });
  }

  /// The parser places a missing value at the next token, which may be lines
  /// away, so this moves it to its key.
  void rejectMissingValue(StringRef Key) {
    const char *Start = Entry.Loc.getPointer();
    const StringRef Before(Start, currentLoc(Io).getPointer() - Start);
    const SMLoc At = SMLoc::getFromPointer(Before.rsplit(Key).first.end());
    const_cast<yaml::Node *>(currentNode(Io))->setSourceRange({At, At});
    reject("'" + Key + "' has no value");
  }

  template <typename T> void field(StringLiteral Key, T Description::*Member) {
    key(Key, Entry.*Member != Group.*Member, [&] { value(Entry.*Member); });
  }

  void role(StringLiteral Key, Role R) {
    const bool Differs = Io.outputting() && Entry.has(R) &&
                         (!Group.has(R) || Group.Roles.at(R) != Entry.Roles[R]);
    key(Key, Differs, [&] { value(Entry.Roles[R]); });
  }

  template <typename Enum, std::size_t N>
  void choice(StringLiteral Key, Enum Description::*Member,
              const Spelling<Enum> (&Names)[N]) {
    key(Key, Entry.*Member != Group.*Member, [&] {
      const auto *Name =
          std::ranges::find(Names, Entry.*Member, &Spelling<Enum>::Meaning);
      StringRef Text = scalar(Name->Text);
      if (const std::optional<bool> Truth = yaml::parseBool(Text))
        Text = toStringRef(*Truth);
      Name = find_if(Names, [&](const auto &S) { return S.Text == Text; });
      if (Name != std::end(Names))
        Entry.*Member = Name->Meaning;
      else
        reject(unknownWord("value", Text,
                           to_vector(map_range(Names, [](const auto &S) {
                             return StringRef(S.Text);
                           }))));
    });
  }

  /// Writes and returns `Written`, or returns what it reads.
  StringRef scalar(StringRef Written,
                   yaml::QuotingType Quotes = yaml::QuotingType::None) {
    if (!Io.outputting() &&
        !isa_and_present<yaml::ScalarNode, yaml::BlockScalarNode>(
            currentNode(Io)))
      reject("expected a single value here");
    else
      Io.scalarString(Written, Quotes);
    return Written.trim();
  }

  /// Only the first problem is reported.
  void reject(const Twine &Problem) {
    if (!hasFailed(Io))
      Io.setError(Problem);
  }

  void value(std::string &Text) {
    // In a list on one line, a comma or a bracket needs quotes too.
    Text = scalar(Text, isIdentifier(Text) ? yaml::QuotingType::None
                                           : yaml::QuotingType::Double)
               .str();
    if (Text.empty())
      reject("expected a single value here");
  }

  void value(bool &Flag) {
    const StringRef Text = scalar(toStringRef(Flag));
    if (const std::optional<bool> Truth = yaml::parseBool(Text))
      Flag = *Truth;
    else
      reject("expected true or false, but found '" + Text + "'");
  }

  void value(unsigned &Number) {
    const std::string Written = std::to_string(Number);
    if (const StringRef Text = scalar(Written); Text.getAsInteger(10, Number))
      reject("expected a number, but found '" + Text + "'");
  }

  void value(Argument &Picked) {
    const std::string Written = spell(Picked);
    const StringRef Text =
        scalar(Written, Picked.Is == Argument::Typed ? yaml::QuotingType::Double
                                                     : yaml::QuotingType::None);
    std::optional<Argument> Read = parseArgument(Text);
    if (!Read)
      return reject(formatv("expected an argument's number from 0 to {0}, or "
                            "its name, but found '{1}'",
                            MaxPosition, Text));
    Picked = std::move(*Read);
    Picked.Loc = currentLoc(Io);
  }

  template <typename T> void value(std::optional<T> &Given) {
    value(Given ? *Given : Given.emplace());
  }

  template <typename T> void value(std::vector<T> &Items) {
    if (!Io.outputting())
      Items.clear();
    else if (Items.size() == 1)
      return value(Items.front());
    mapList<T>(Io, Items, /*OnOneLine=*/true, [&](T &Item) { value(Item); });
  }

  yaml::IO &Io;
  Description &Entry;
  const Description &Group;
  std::vector<StringRef> Present;
  SmallVector<StringRef, 80> Known;
};

void mapEntries(yaml::IO &Io, std::vector<Description> &Entries,
                const Description &Group) {
  mapList<Description>(Io, Entries, /*OnOneLine=*/false, [&](Description &D) {
    EntryMapper(Io, D, Group).map();
  });
}

struct LibraryDocument {
  std::vector<Description> Entries;
};

} // namespace
} // namespace umguard::libraries

template <>
struct llvm::yaml::MappingTraits<umguard::libraries::LibraryDocument> {
  static void mapping(IO &Io, umguard::libraries::LibraryDocument &Document) {
    umguard::libraries::mapLibraries(Io, Document.Entries);
  }
};

namespace umguard::libraries {

void mapLibraries(yaml::IO &Io, std::vector<Description> &Entries) {
  withKey(Io, "libraries", [&] {
    if (!isa_and_present<yaml::NullNode>(currentNode(Io)))
      mapEntries(Io, Entries, Description());
  });
}

Expected<std::vector<Description>> parseLibraries(StringRef Text) {
  std::string Problem;
  auto Record = [](const SMDiagnostic &D, void *Into) {
    if (auto &First = *static_cast<std::string *>(Into); First.empty())
      First = formatv("line {0}: {1}", D.getLineNo(), D.getMessage());
  };
  yaml::Input Reader(Text, nullptr, Record, &Problem);
  LibraryDocument Document;
  Reader >> Document;
  if (Reader.error())
    return createStringError(Reader.error(), Problem);
  return std::move(Document.Entries);
}

std::string printLibraries(ArrayRef<Description> Entries) {
  std::string Text;
  raw_string_ostream Stream(Text);
  yaml::Output Writer(Stream);
  LibraryDocument Document{Entries.vec()};
  Writer << Document;
  return Text;
}

StringRef keyOf(Role R) { return RoleKeys[static_cast<std::size_t>(R)].Text; }

std::string spell(const Argument &Picked) {
  switch (Picked.Is) {
  case Argument::At:
    return std::to_string(Picked.Position);
  case Argument::From:
    return Picked.Position ? std::to_string(Picked.Position) + ".." : "all";
  case Argument::Last:
    return "last";
  case Argument::Library:
    return "library";
  case Argument::Result:
    return "result";
  case Argument::Named:
    return parseArgument(Picked.Text)->Is == Argument::Named
               ? Picked.Text
               : "$" + Picked.Text;
  case Argument::Typed:
    return "(" + Picked.Text + ")";
  }
  llvm_unreachable("every kind is handled");
}

} // namespace umguard::libraries
