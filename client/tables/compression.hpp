#pragma once

#include <optional>

#include "client/tables/byte_source.hpp"

namespace mkfan {

enum class compression { none, gzip, other };

/// By the last extension: .gz, or for `other`, .zst, .xz or .bz2.
[[nodiscard]] compression compression_of(const std::string& path);

/// The file's content, unpacked if its name says that it is compressed. Checksums are verified at the end.
[[nodiscard]] byte_source open_content(const input_file& file);

/// One member of a ZIP file, whatever the case of its name. Nothing if there is none.
[[nodiscard]] std::optional<byte_source> open_zip_member(const input_file& file, const std::string& member);

/// Passes what `produce` writes to `write`, as gzip.
void write_gzipped(const std::function<void(std::string_view)>& write,
                   const std::function<void(const std::function<void(std::string_view)>&)>& produce);

}  // namespace mkfan
