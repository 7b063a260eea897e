#include "wire/lists/stored_lists.hpp"

#include "wire/journal/content_writer.hpp"
#include "wire/local/database.hpp"

namespace mkfan {
namespace {

class blob_list final : public list_builder {
public:
  explicit blob_list(content_writer content) : content_{std::move(content)} {}

  void add(const value& item) override {
    writer_.add(encode_value(item));
    content_.flush();
  }

  std::vector<chunk> finish() override {
    const auto chunks = std::move(writer_).finish();
    content_.flush();
    return chunks_of(decode_chunks(chunks));
  }

private:
  content_writer content_;
  chunk_writer writer_{content_.blobs()};
};

/// SQLite sorts what does not fit its cache on disk, so neither rows nor keys take memory.
class sorted_grouping final : public grouping {
public:
  void add(std::string_view key, const value& member) override {
    const std::string bytes = encode_value(member);
    rows_.query("INSERT INTO rows VALUES (?, ?)", {key, bytes}, [](database::row) { return false; });
  }

  void visit_members(const std::function<void(const value&, bool)>& visit) override {
    rows_.query(
        "SELECT member, rows.rowid = first FROM rows "
        "CROSS JOIN (SELECT key, min(rowid) AS first FROM rows GROUP BY key) USING (key) "
        "ORDER BY first, rows.rowid",
        {}, [&](database::row found) {
          visit(decode_value(found.bytes(0)), found.integer(1) != 0);
          return true;
        });
  }

  void visit_sizes(const std::function<void(const value&, std::int64_t)>& visit) override {
    // Beside `min`, a bare column is that of the row which has the minimum.
    rows_.query("SELECT member, count(*), min(rowid) FROM rows GROUP BY key ORDER BY 2 DESC, 3", {},
                [&](database::row found) {
                  visit(decode_value(found.bytes(0)), found.integer(1));
                  return true;
                });
  }

private:
  database rows_{database::temporary{"CREATE TABLE rows (key BLOB, member BLOB)"}};
};

}  // namespace

std::unique_ptr<list_builder> stored_lists::new_list() {
  return std::make_unique<blob_list>(content_writer{blobs_, run_});
}

std::unique_ptr<grouping> stored_lists::new_grouping() {
  return std::make_unique<sorted_grouping>();
}

}  // namespace mkfan
