#include "client/tables/compression.hpp"

#include <archive.h>
#include <archive_entry.h>

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <cstring>
#include <filesystem>
#include <memory>

#include "base/text.hpp"

namespace mkfan {
namespace {

constexpr std::size_t archive_block_bytes = 64U << 10;

/// libarchive reads gzip too, but does not verify its checksum.
byte_source open_gzip(const input_file& file) {
  gzFile opened = gzopen(file.path.c_str(), "rbe");
  if (opened == nullptr) {
    refuse_unreadable(file.name, std::strerror(errno));
  }
  return [stream = std::shared_ptr<gzFile_s>{opened, gzclose}, name = file.name](std::span<char> buffer) {
    const int count = gzread(stream.get(), buffer.data(), static_cast<unsigned>(buffer.size()));
    int status = Z_OK;
    if (const std::string cause = gzerror(stream.get(), &status); status != Z_OK) {
      refuse_damaged(name, cause.substr(cause.rfind(": ") + 2));  // It starts with the path.
    }
    return static_cast<std::size_t>(count);
  };
}

class archive_reader {
public:
  archive_reader(const input_file& file, std::initializer_list<int (*)(archive*)> supports)
      : name_{file.name} {
    static_cast<void>(open_plain(file));  // A file that is not there is not called damaged.
    for (const auto support : supports) {
      support(archive_.get());
    }
    check(archive_read_open_filename(archive_.get(), file.path.c_str(), archive_block_bytes));
  }

  /// The name of the next member; nothing after the last.
  std::optional<std::string> next_member() {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status == ARCHIVE_EOF) {
      return std::nullopt;
    }
    check(status == ARCHIVE_WARN ? ARCHIVE_OK : status);  // A name that the locale cannot spell.
    const char* name = archive_entry_pathname(entry);
    return name != nullptr ? name : "";
  }

  std::size_t read(std::span<char> buffer) {
    const la_ssize_t count = archive_read_data(archive_.get(), buffer.data(), buffer.size());
    check(count);
    return static_cast<std::size_t>(count);
  }

private:
  void check(la_ssize_t status) const {
    if (status < ARCHIVE_OK) {
      const char* cause = archive_error_string(archive_.get());
      refuse_damaged(name_, cause != nullptr ? cause : "it ends too early");
    }
  }

  std::string name_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
};

byte_source current_member(std::shared_ptr<archive_reader> reader) {
  return std::bind_front(&archive_reader::read, std::move(reader));
}

byte_source open_filtered(const input_file& file) {
  const auto supports = {archive_read_support_filter_zstd, archive_read_support_filter_xz,
                         archive_read_support_filter_bzip2, archive_read_support_format_raw,
                         archive_read_support_format_empty};
  auto reader = std::make_shared<archive_reader>(file, supports);
  return reader->next_member() ? current_member(std::move(reader))
                               : [](std::span<char> /*buffer*/) { return std::size_t{0}; };
}

}  // namespace

compression compression_of(const std::string& path) {
  const std::string extension = ascii_lower(std::filesystem::path{path}.extension().string());
  if (extension == ".gz") {
    return compression::gzip;
  }
  return extension == ".zst" || extension == ".xz" || extension == ".bz2" ? compression::other
                                                                          : compression::none;
}

byte_source open_content(const input_file& file) {
  const compression packing = compression_of(file.path);
  return packing == compression::gzip    ? open_gzip(file)
         : packing == compression::other ? open_filtered(file)
                                         : open_plain(file);
}

std::optional<byte_source> open_zip_member(const input_file& file, const std::string& member) {
  const auto supports = {archive_read_support_format_zip_seekable};
  auto reader = std::make_shared<archive_reader>(file, supports);
  while (const std::optional<std::string> name = reader->next_member()) {
    if (ascii_lower(*name) == ascii_lower(member)) {
      return current_member(std::move(reader));
    }
  }
  return std::nullopt;
}

void write_gzipped(const std::function<void(std::string_view)>& write,
                   const std::function<void(const std::function<void(std::string_view)>&)>& produce) {
  constexpr int gzip_window_bits = 16 + MAX_WBITS;
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window_bits, MAX_MEM_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc{};
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner{&stream, deflateEnd};
  std::array<char, 16U << 10> packed{};
  const auto pack = [&](std::string_view bytes, int flush) {
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream.avail_in = static_cast<uInt>(bytes.size());
    do {
      stream.next_out = reinterpret_cast<Bytef*>(packed.data());
      stream.avail_out = packed.size();
      deflate(&stream, flush);
      write({packed.data(), packed.size() - stream.avail_out});
    } while (stream.avail_out == 0);
  };
  produce([&](std::string_view bytes) { pack(bytes, Z_NO_FLUSH); });
  pack({}, Z_FINISH);
}

}  // namespace mkfan
