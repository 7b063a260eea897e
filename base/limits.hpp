#pragma once

#include <cstddef>

/// Sizes past which input is refused at once. docs/cli.md lists them for users.
namespace mkfan::limits {

inline constexpr std::size_t nesting_depth = 100;              ///< Lists and maps inside one another.
inline constexpr std::size_t yaml_nodes = 1'000'000;           ///< In one file, with aliases expanded.
inline constexpr std::size_t document_bytes = 16U << 20;       ///< A machine, config, case or schema file.
inline constexpr std::size_t row_bytes = 16U << 20;            ///< One row of an input list.
inline constexpr std::size_t table_columns = 16'384;           ///< Of an input table.
inline constexpr std::size_t workbook_parts = 200'000;         ///< Of an .xlsx input; also its styles.
inline constexpr std::size_t workbook_texts = 20'000'000;      ///< Different ones, in all its sheets.
inline constexpr std::size_t workbook_text_bytes = 4UL << 30;  ///< Of those together.
inline constexpr std::size_t prompt_pictures = 100;            ///< In one call.
inline constexpr std::size_t reply_bytes = 16U << 20;          ///< One reply of a provider.
inline constexpr std::size_t tool_input_bytes = 16U << 20;     ///< Of `write_file`, or an HTTP or MCP tool.
inline constexpr std::size_t schema_parts = 20'000;            ///< Subschemas of a JSON Schema.
inline constexpr std::size_t schema_depth = 1'000;             ///< Subschemas applied inside one another.
inline constexpr std::size_t pattern_steps = 1'000'000;    ///< Of backtracking, for one pattern on one text.
inline constexpr std::size_t pattern_steps_per_byte = 10;  ///< Allowed on top of those.
inline constexpr std::size_t samples = 1'000'000;          ///< `sample: N`.

}  // namespace mkfan::limits
