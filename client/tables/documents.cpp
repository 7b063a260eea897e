#include "client/tables/documents.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "base/human.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "client/tables/picture_file.hpp"
#include "client/tables/program.hpp"

namespace mkfan {
namespace {

namespace fs = std::filesystem;

bool has_extension(const fs::path& file, std::initializer_list<std::string_view> extensions) {
  return std::ranges::count(extensions, ascii_lower(file.extension().string())) != 0;
}

bool is_picture(const fs::path& file) {
  return has_extension(file, {".png", ".jpg", ".jpeg", ".jfif", ".gif", ".webp"});
}

bool is_left_by_windows(const fs::path& file) {
  const std::string name = ascii_lower(file.filename().string());
  return name == "thumbs.db" || name == "desktop.ini" || name.starts_with("~$") ||
         name.ends_with(":zone.identifier");
}

struct folder_listing {
  std::vector<std::string> documents;
  std::vector<std::string>
      skipped;  ///< Links to folders, links to nothing, pipes, devices, and what Windows leaves.
};

folder_listing list_folder(const std::string& folder) try {
  folder_listing found;
  for (fs::recursive_directory_iterator entry{folder}; entry != end(entry); ++entry) {
    std::error_code broken;
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_symlink() || !entry->is_directory()) {
      (entry->is_regular_file(broken) && !is_left_by_windows(entry->path()) ? found.documents : found.skipped)
          .push_back(entry->path().lexically_relative(folder));
    }
  }
  std::ranges::sort(found.documents);
  std::ranges::sort(found.skipped);
  return found;
} catch (const fs::filesystem_error& error) {
  throw input_error{diagnostic{.code = "input-unreadable",
                               .where = {folder},
                               .message = "cannot list all of the folder: " + error.code().message()}};
}

std::string whole_text(text_source source) {
  std::string text;
  for (auto block = source.next_block(); !block.empty(); block = source.next_block()) {
    source.check_row_size(text.append(block).size(), 0);
  }
  return text;
}

std::string whole_bytes(const byte_source& source, const std::string& name, std::string remedy) {
  std::string bytes;
  drain(source, [&](std::string_view more) {
    if (bytes.append(more).size() > limits::row_bytes) {
      throw input_error{
          {.code = "row-too-large",
           .where = {name},
           .message = fmt::format("this is more than {} MiB, the most for one row", limits::row_bytes >> 20),
           .remedy = std::move(remedy)}};
    }
  });
  return bytes;
}

bool ends_as_pdf(const fs::path& file) {
  constexpr std::streamoff room = 1024;
  std::ifstream stream{file, std::ios::binary | std::ios::ate};
  std::string end(static_cast<std::size_t>(std::clamp<std::streamoff>(stream.tellg(), 0, room)), '\0');
  stream.seekg(-std::ssize(end), std::ios::end).read(end.data(), std::ssize(end));
  return end.find("%%EOF") != std::string::npos;
}

std::string pdf_text(const fs::path& file) {
  require_program("pdftotext", "a PDF", file, "install poppler-utils, or `conda install poppler`");
  static_cast<void>(open_plain({file, file}));
  const auto check = [&](const child_process& child) {
    const std::string words = to_valid_utf8(child.last_words());
    // Of a file that is cut short it complains, gives the pages that it finds, and exits with 0.
    if (child.exit_code() != 0 || (!words.empty() && !ends_as_pdf(file))) {
      refuse_damaged(file, words.empty() ? "pdftotext " + child.ending() : split(trim(words), '\n').back());
    }
  };
  // An absolute path cannot be taken for an option.
  const byte_source printed =
      output_of(plain_command({"pdftotext", "-enc", "UTF-8", fs::absolute(file), "-"}), check);
  return to_valid_utf8(whole_bytes(printed, file, "divide the file"));
}

value read_pdf(const fs::path& file, row_feed& rows) {
  std::vector<std::string> pages = split(pdf_text(file), '\f');
  if (trim(pages.back()).empty()) {  // Each page ends in a form feed.
    pages.pop_back();
  }
  const std::size_t blank = std::erase_if(pages, [](const std::string& page) { return trim(page).empty(); });
  if (pages.empty()) {
    rows.summary.has_attachments = true;
    return unreadable{"the PDF has no text"};
  }
  if (blank > 0) {
    rows.warn_once({.code = "pages-without-text",
                    .where = {file},
                    .message = fmt::format("no text was found on {} of this PDF, and maybe of others",
                                           counted(blank, "page")),
                    .remedy = "if those are scans, give them a text layer with OCR"});
  }
  return trim(fmt::format("{}", fmt::join(pages, "\n")));
}

value read_picture(const fs::path& file, const std::string& name, row_feed& rows) {
  std::string bytes = whole_bytes(open_plain({file, file}), file, "scale it down; providers do so anyway");
  auto found = inspect_picture(bytes);
  if (!found) {
    refuse_damaged(file, found.error());
  }
  found->name = name;
  found->hash = rows.options.keep(std::move(bytes));
  rows.summary.has_attachments = true;
  return *std::move(found);
}

}  // namespace

bool is_binary_document(const fs::path& file) {
  return is_picture(file) || has_extension(file, {".pdf"});
}

void read_document_file(const fs::path& file, const std::string& name, row_feed& rows) {
  value_map row{{"path", to_valid_utf8(name)}};
  if (is_picture(file)) {
    row.set("image", read_picture(file, row["path"].text(), rows));
  } else if (is_binary_document(file)) {
    row.set("text", read_pdf(file, rows));
  } else if (has_extension(file, {".heic", ".heif", ".avif", ".tif", ".tiff", ".bmp"})) {
    throw input_error{{.code = "unknown-format",
                       .where = {file},
                       .message = "providers do not take this kind of picture",
                       .remedy = "convert it to PNG or JPEG"}};
  } else {
    row.set("text", whole_text({{file, file}, rows.options.encoding}));
  }
  rows.add(std::move(row));
}

void read_folder(const fs::path& folder, row_feed& rows) {
  const auto [documents, skipped] = list_folder(folder);
  if (!skipped.empty()) {
    rows.warn_once({.code = "entries-skipped",
                    .where = {folder / skipped.front()},
                    .message = fmt::format(
                        "this is no document, nor a link to one; the folder's {} like that {} skipped",
                        counted(skipped.size(), "entry", "entries"), skipped.size() == 1 ? "is" : "are")});
  }
  for (auto name = documents.begin(); name != documents.end() && !rows.full(); ++name) {
    read_document_file(folder / *name, *name, rows);
  }
}

std::vector<std::string> list_documents(const std::string& folder) {
  return list_folder(folder).documents;
}

}  // namespace mkfan
