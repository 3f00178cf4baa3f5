#include "reproducer/log/input.h"

#include "backends/support/interrupt.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/ConvertUTF.h"

#include <archive.h>
#include <archive_entry.h>
#include <iconv.h>

#include <cstring>

namespace gpurepro {
namespace {

constexpr size_t readSize = 128 << 10;

bool looksBinary(StringRef text) {
  StringRef sample = text.ltrim('\0').take_front(4096);
  size_t controls = llvm::count_if(sample, [](unsigned char letter) {
    return letter < ' ' && !StringRef("\b\t\n\f\r\x1b").contains(letter);
  });
  return controls * 20 > sample.size();
}

class Utf16Decoder {
public:
  Utf16Decoder() = default;
  Utf16Decoder(const Utf16Decoder &) = delete;
  ~Utf16Decoder() { iconv_close(converter); }

  /// An incomplete character is kept for the next call. The result is valid until that call.
  StringRef decode(StringRef bytes) {
    pending += bytes;
    text.resize(2 * pending.size());
    char *from = pending.data();
    char *to = text.data();
    size_t left = pending.size();
    size_t room = text.size();
    iconv(converter, &from, &left, &to, &room);
    pending.erase(0, pending.size() - left);
    return StringRef(text).drop_back(room);
  }

private:
  iconv_t converter = iconv_open("UTF-8//IGNORE", "UTF-16");
  std::string pending;
  std::string text;
};

class LogFile {
public:
  LogFile(const Path &path, TextSink &sink)
      : path(path), name(path == "-" ? "standard input" : path.string()), sink(sink) {}
  LogFile(const LogFile &) = delete;
  ~LogFile() { archive_read_free(reader); }

  Error read() {
    for (auto support : {archive_read_support_filter_gzip, archive_read_support_filter_xz,
                         archive_read_support_filter_zstd, archive_read_support_filter_bzip2,
                         archive_read_support_format_zip, archive_read_support_format_tar,
                         archive_read_support_format_empty, archive_read_support_format_raw})
      support(reader);
    if (archive_read_open_filename(reader, path == "-" ? nullptr : path.c_str(), readSize))
      return unreadable();
    archive_entry *entry = nullptr;
    for (int status; (status = archive_read_next_header(reader, &entry)) != ARCHIVE_EOF;) {
      if (status < ARCHIVE_WARN)
        return unreadable();
      const char *member = archive_entry_pathname(entry);
      TRY(readMember(member && archive_format(reader) != ARCHIVE_FORMAT_RAW ? member : ""));
    }
    if (sawText)
      return Error::success();
    if (unpacked == 0)
      return badInput(name + " is empty", "Compilers print errors on standard error: save the "
                                          "build's output with `> build.log 2>&1`.");
    return badInput(name + " is not text", "Give a log in UTF-8, or in UTF-16 with a byte-order "
                                           "mark; plain, or in gzip, xz, zstd, zip or tar.");
  }

private:
  Error unreadable() const {
    TRY(checkInterrupt());
    int code = archive_errno(reader);
    const char *why =
        code > 0 && code != EILSEQ ? std::strerror(code) : archive_error_string(reader);
    return badInput("cannot read " + name + ": " + (why ? why : "damaged archive"));
  }

  /// Returns "" at the end of the member.
  Expected<StringRef> nextBytes() {
    TRY(checkInterrupt());
    const void *bytes = nullptr;
    size_t size = 0;
    la_int64_t offset = 0;
    for (int status = ARCHIVE_OK; size == 0 && status != ARCHIVE_EOF;)
      if (status = archive_read_data_block(reader, &bytes, &size, &offset); status < ARCHIVE_WARN)
        return unreadable();
    unpacked += size;
    if (unpacked > unpackAllowance + unpackRatio * archive_filter_bytes(reader, -1))
      return badInput(name + " unpacks to more than " + std::to_string(unpackAllowance >> 20) +
                          " MiB plus " + std::to_string(unpackRatio) + " times its size",
                      "If it is a real log, unpack it into a pipe and give `-` as the log.");
    return StringRef(static_cast<const char *>(bytes), size);
  }

  Error readMember(StringRef member) {
    StringRef bytes = TRY(nextBytes());
    std::optional<Utf16Decoder> decoder;
    if (llvm::hasUTF16ByteOrderMark({bytes.data(), bytes.size()}))
      decoder.emplace();
    auto decoded = [&] { return decoder ? decoder->decode(bytes) : bytes; };
    StringRef text = decoded();
    if (bytes.empty() || looksBinary(text)) {
      // Read the member instead of skipping it, so that it counts against the size limit.
      while (!member.empty() && !bytes.empty())
        bytes = TRY(nextBytes());
      return Error::success();
    }
    sawText = true;
    sink.begin(member);
    for (; !bytes.empty(); text = decoded()) {
      sink.write(text);
      bytes = TRY(nextBytes());
    }
    sink.end();
    return Error::success();
  }

  const Path &path;
  const std::string name;
  TextSink &sink;
  archive *reader = archive_read_new();
  uint64_t unpacked = 0;
  bool sawText = false;
};

} // namespace

Error readLog(const Path &path, TextSink &sink) { return LogFile(path, sink).read(); }

} // namespace gpurepro
