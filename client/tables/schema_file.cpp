#include "client/tables/schema_file.hpp"

#include "base/files/files.hpp"
#include "runtime/value/json.hpp"
#include "runtime/yaml/source_text.hpp"

namespace mkfan {

json_schema read_schema(const std::string& path) {
  const source_text source{read_document(path), path};
  const auto document = parse_json(source.text());
  if (!document) {
    throw input_error{source.at(document.error().offset,
                                {.code = "bad-schema",
                                 .message = "the schema is not JSON: " + document.error().message,
                                 .remedy = "JSON has double quotes, no comments and no trailing commas"})};
  }
  return json_schema{*document, path};
}

}  // namespace mkfan
