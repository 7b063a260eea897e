#pragma once

#include <filesystem>

#include "client/tables/formats.hpp"

/// Files that are one row each: `{path, text}`, or `{path, image}`.
namespace mkfan {

/// Whether its name says that it is a PDF or a picture.
[[nodiscard]] bool is_binary_document(const std::filesystem::path& file);
/// `name` is the row's `path`.
void read_document_file(const std::filesystem::path& file, const std::string& name, row_feed& rows);
void read_folder(const std::filesystem::path& folder, row_feed& rows);

}  // namespace mkfan
