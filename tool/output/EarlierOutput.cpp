#include "tool/output/EarlierOutput.h"

#include "common/report/Rules.h"
#include "common/support/Outputs.h"
#include "tool/support/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SHA256.h"

using namespace llvm;

namespace umguard::tool {
namespace {

constexpr StringLiteral ManifestName = "umguard/checksums";

std::string checksumOf(StringRef Bytes) {
  return toHex(SHA256::hash(arrayRefFromStringRef(Bytes)), /*LowerCase=*/true);
}

bool everyLineMatches(StringRef Text, StringRef Pattern) {
  const Regex Form(Pattern);
  return all_of(split(Text, '\n'), [&](StringRef Line) {
    return Line.empty() || Form.match(Line);
  });
}

bool isTextReport(StringRef Text) {
  // A compiler's log has lines of the same form, but names none of our rules.
  const bool NamesRule = any_of(allRules(), [&](const RuleInfo &Info) {
    return Text.contains("[" + std::string(Info.Name) + "]\n");
  });
  return (NamesRule || Text.contains("[stale]\n") ||
          Text.contains("incomplete: ")) &&
         everyLineMatches(Text, "(^|: )(error|warning|note|fix|incomplete): |"
                                "^ *[0-9+-]* \\| ");
}

} // namespace

bool isReport(std::string_view Text) {
  return isOwnDocument(Text) || isTextReport(Text) ||
         everyLineMatches(Text, "^::[a-z]+ .*title=umguard ");
}

std::string withChecksum(StringRef Yaml) {
  return "# Written by umguard; SHA-256 " + checksumOf(Yaml) + "\n" +
         Yaml.str();
}

bool hasIntactChecksum(std::string_view Text) {
  return Text == withChecksum(StringRef(Text).split('\n').second);
}

Manifest::Manifest(StringRef Directory) : Directory(Directory) {
  const auto List =
      MemoryBuffer::getFile(absolutePath(ManifestName, Directory));
  if (!List)
    return;
  for (StringRef Line : split((*List)->getBuffer(), '\n'))
    if (const auto [Checksum, Name] = Line.rtrim('\r').split("  ");
        !Name.empty())
      Checksums[Name.str()] = Checksum;
}

bool Manifest::lists(StringRef Path, StringRef Bytes) const {
  const auto Entry = Checksums.find(pathFrom(Directory, Path));
  return Entry != Checksums.end() && Entry->second == checksumOf(Bytes);
}

void Manifest::add(const OutputFile &File) {
  Checksums[pathFrom(Directory, File.Path)] = checksumOf(File.Bytes);
}

OutputFile Manifest::serialize() const {
  OutputFile List{absolutePath(ManifestName, Directory), ""};
  raw_string_ostream OS(List.Bytes);
  for (const auto &[Name, Checksum] : Checksums)
    OS << Checksum << "  " << Name << '\n';
  return List;
}

} // namespace umguard::tool
