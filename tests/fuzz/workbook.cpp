#include <archive.h>
#include <archive_entry.h>

#include "base/assert.hpp"
#include "base/files/temporary_folder.hpp"
#include "base/text.hpp"
#include "client/tables/read_rows.hpp"
#include "runtime/value/json.hpp"
#include "tests/fuzz/target.hpp"

namespace mkfan::fuzz {
namespace {

void add_member(archive* zip, const char* name, std::string_view content) {
  archive_entry* entry = archive_entry_new();
  archive_entry_set_pathname(entry, name);
  archive_entry_set_filetype(entry, AE_IFREG);
  archive_write_header(zip, entry);
  archive_write_data(zip, content.data(), content.size());
  archive_entry_free(entry);
}

/// One document serves as the list of sheets, the styles, the shared texts and the sheet.
void write_workbook(const std::string& path, std::string_view document) {
  archive* zip = archive_write_new();
  archive_write_set_format_zip(zip);
  archive_write_zip_set_compression_store(zip);
  MKFAN_ASSERT(archive_write_open_filename(zip, path.c_str()) == ARCHIVE_OK);
  add_member(zip, "_rels/.rels", R"(<Relationship Type="officeDocument" Target="all.xml"/>)");
  add_member(zip, "_rels/all.xml.rels", R"(<all><Relationship Id="1" Type="worksheet" Target="all.xml"/>
    <Relationship Type="styles" Target="all.xml"/><Relationship Type="sharedStrings" Target="all.xml"/></all>)");
  add_member(zip, "all.xml", document);
  archive_write_free(zip);
}

}  // namespace

/// A workbook is refused with a diagnostic, or gives rows in valid UTF-8 and a type for each column.
void try_input(std::string_view bytes) {
  static const temporary_folder folder;
  const std::string path = folder.path() + "/fuzz.xlsx";
  write_workbook(path, bytes);
  try {
    const input_summary summary = read_rows(path, {.item_keys = {"text"}}, [](const value& row) {
      MKFAN_ASSERT(!find_invalid_utf8(to_json(row)));
    });
    MKFAN_ASSERT(summary.types.size() == summary.headers.size());
  } catch (const input_error& refusal) {
    MKFAN_ASSERT(!find_invalid_utf8(refusal.what()));
  }
}

}  // namespace mkfan::fuzz
