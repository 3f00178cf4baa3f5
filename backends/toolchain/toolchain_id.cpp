#include "backends/toolchain/toolchain_id.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

ToolchainId::Part parsePart(StringRef name) {
  if (std::optional<Release> release = Release::parse(name))
    return *release;
  if (StringRef family = name; family.consume_back("@latest") && parseEnum<Family>(family))
    return ToolchainId::Latest{*parseEnum<Family>(family)};
  return Path(name.str());
}

} // namespace

std::optional<Release> Release::parse(StringRef name) {
  auto [familyName, number] = name.split('@');
  std::optional<Family> family = parseEnum<Family>(familyName);
  llvm::VersionTuple version;
  if (!family || version.tryParse(number))
    return std::nullopt;
  return Release{*family,
                 *family >= Family::Llvm ? llvm::VersionTuple(version.getMajor()) : version};
}

std::string Release::name() const {
  return spell(family) + "@" +
         (family >= Family::Llvm ? std::to_string(version.getMajor()) : version.getAsString());
}

int releaseDistance(llvm::VersionTuple one, llvm::VersionTuple other) {
  auto place = [](llvm::VersionTuple version) -> int {
    return 10 * version.getMajor() + version.getMinor().value_or(0);
  };
  return std::abs(place(one) - place(other));
}

bool Release::covers(const Release &other) const {
  return (other.name() + ".").starts_with(name() + ".");
}

ToolchainId::ToolchainId(const std::string &name) {
  auto [first, second] = StringRef(name).split('+');
  parts = {parsePart(first), parsePart(second)};
  // A folder may have a plus sign in its own name.
  if (second.empty() || (!isRelease() && isFolder(name)))
    parts = {parsePart(name)};
}

std::string ToolchainId::name() const {
  std::string text;
  for (const Part &part : parts) {
    text += text.empty() ? "" : "+";
    if (const auto *release = std::get_if<Release>(&part))
      text += release->name();
    else if (const auto *latest = std::get_if<Latest>(&part))
      text += spell(latest->family) + "@latest";
    else
      text += std::get<Path>(part);
  }
  return text;
}

bool ToolchainId::isRelease() const {
  return llvm::none_of(parts, [](const Part &part) { return std::holds_alternative<Path>(part); });
}

std::optional<Family> ToolchainId::family() const {
  if (const auto *release = std::get_if<Release>(&parts.front()))
    return release->family;
  const auto *latest = std::get_if<Latest>(&parts.front());
  return latest ? std::optional(latest->family) : std::nullopt;
}

std::vector<Release> ToolchainId::releases() const {
  std::vector<Release> numbered;
  for (const Part &part : parts)
    if (const auto *release = std::get_if<Release>(&part))
      numbered.push_back(*release);
  return numbered;
}

} // namespace gpurepro
