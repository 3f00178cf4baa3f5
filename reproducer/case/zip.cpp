#include "reproducer/case/zip.h"

#include <archive.h>
#include <archive_entry.h>

namespace gpurepro {
namespace {

using Reader = std::unique_ptr<archive, decltype(&archive_read_free)>;
constexpr size_t blockBytes = 64 << 10;

Reader openZip(const Path &path) {
  Reader zip(archive_read_new(), archive_read_free);
  archive_read_support_format_zip(zip.get());
  if (!isFile(path) ||
      archive_read_open_filename(zip.get(), path.c_str(), blockBytes) != ARCHIVE_OK)
    zip.reset();
  return zip;
}

std::string errorOf(archive *zip) { return StringRef(archive_error_string(zip)).str(); }

} // namespace

bool zipHolds(const Path &path, StringRef name) {
  Reader zip = openZip(path);
  archive_entry *entry = nullptr;
  while (zip && archive_read_next_header(zip.get(), &entry) >= ARCHIVE_WARN && entry) {
    if (name == archive_entry_pathname(entry))
      return true;
    entry = nullptr;
  }
  return false;
}

Expected<Files> readZip(const Path &path) {
  constexpr size_t maxBytes = 256 << 20;
  Reader zip = openZip(path);
  if (!zip)
    return badInput(path.string() + " is not a zip");
  auto damaged = [&] { return badInput(path.string() + " is damaged: " + errorOf(zip.get())); };
  Files files;
  size_t total = 0;
  std::string block(blockBytes, '\0');
  archive_entry *entry = nullptr;
  for (int state; (state = archive_read_next_header(zip.get(), &entry)) != ARCHIVE_EOF;) {
    if (state < ARCHIVE_WARN)
      return damaged();
    if (archive_entry_filetype(entry) != AE_IFREG)
      continue;
    std::string &contents = files[StringRef(archive_entry_pathname(entry)).str()];
    while (la_ssize_t size = archive_read_data(zip.get(), block.data(), block.size())) {
      if (size < 0)
        return damaged();
      total += size;
      if (total > maxBytes)
        return badInput(path.string() + " unpacks to more than the limit of 256 MiB");
      contents.append(block, 0, size);
    }
  }
  return files;
}

Expected<std::string> makeZip(const Files &files) {
  constexpr time_t fixedTime = 946728000; // Noon on 1 January 2000.
  std::string bytes;
  std::unique_ptr<archive, decltype(&archive_write_free)> zip(archive_write_new(),
                                                              archive_write_free);
  archive_write_set_format_zip(zip.get());
  archive_write_set_bytes_in_last_block(zip.get(), 1);
  auto append = [](archive *, void *into, const void *data, size_t size) -> la_ssize_t {
    static_cast<std::string *>(into)->append(static_cast<const char *>(data), size);
    return static_cast<la_ssize_t>(size);
  };
  bool ok = archive_write_open(zip.get(), &bytes, nullptr, append, nullptr) == ARCHIVE_OK;
  for (const auto &[name, contents] : files) {
    std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                        archive_entry_free);
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | (contents.starts_with("#!") ? 0755 : 0644));
    archive_entry_set_size(entry.get(), static_cast<la_int64_t>(contents.size()));
    archive_entry_set_mtime(entry.get(), fixedTime, 0);
    ok = ok && archive_write_header(zip.get(), entry.get()) >= ARCHIVE_WARN &&
         archive_write_data(zip.get(), contents.data(), contents.size()) >= 0;
  }
  if (!ok || archive_write_close(zip.get()) != ARCHIVE_OK)
    return failed("cannot make the bundle: " + errorOf(zip.get()));
  return bytes;
}

} // namespace gpurepro
