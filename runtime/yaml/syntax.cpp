#include "runtime/yaml/syntax.hpp"

#include <fmt/format.h>
#include <yaml.h>

#include <memory>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace mkfan {
namespace {

/// libyaml's marks count code points.
std::size_t offset_of(const yaml_mark_t& mark, const source_text& source) {
  return first_code_points(source.text(), mark.index).size();
}

std::string remedy_for(std::string_view problem, std::string_view rest) {
  if (rest.starts_with('\t')) {
    return "indent with spaces, not tabs";
  }
  if (rest.starts_with("```")) {
    return "remove the Markdown fence: this line, and the one that closes it";
  }
  if (problem.find("end of stream") != std::string_view::npos) {
    return "close the quote that opens here";
  }
  if (problem.find("mapping values") != std::string_view::npos) {
    return "quote text that holds ': ', or fix the indentation";
  }
  if (problem.find("Unicode") != std::string_view::npos) {
    return "write the character itself, or one \\U escape of eight digits";
  }
  if (problem.find("escape") != std::string_view::npos) {
    return "double the backslash, or use single quotes";
  }
  return "check the indentation and brackets, and quote text that starts with or holds any of {}[]:#&*!|>%@`";
}

diagnostic describe_failure(const yaml_parser_t& parser, const source_text& source) {
  const std::string_view problem = parser.problem != nullptr ? parser.problem : "out of memory";
  diagnostic finding{.code = "yaml-syntax", .message = fmt::format("not valid YAML: {}", problem)};
  if (parser.error == YAML_READER_ERROR) {
    finding.remedy = "remove the character, or write it as an escape in double quotes";
    return source.at(parser.problem_offset, finding);
  }
  // What is unfinished is noticed lines later, so the place where it began helps more.
  const bool unfinished =
      parser.context != nullptr && (problem.find("end of stream") != std::string_view::npos ||
                                    problem.starts_with("could not find expected ':'"));
  const std::size_t offset = offset_of(unfinished ? parser.context_mark : parser.problem_mark, source);
  if (parser.context != nullptr && !unfinished && parser.context_mark.line != parser.problem_mark.line) {
    finding.message +=
        fmt::format(" ({} that starts on line {})", parser.context, parser.context_mark.line + 1);
  }
  finding.remedy = remedy_for(problem, std::string_view{source.text()}.substr(offset));
  finding = source.at(offset, finding);
  if (finding.excerpt.find(": {{") != std::string::npos || trim(finding.excerpt).starts_with("- {{")) {
    finding.code = "unquoted-placeholder";
    finding.remedy = "put text that starts with a placeholder in quotes: \"{{name}} and the rest\"";
  }
  return finding;
}

/// Whether at most one line that is neither blank nor a comment lies between line `first` and line `last`.
bool follows_closely(const source_text& source, std::size_t first, std::size_t last) {
  const std::vector<std::string> lines = split(source.text(), '\n');
  std::size_t between = 0;
  for (std::size_t index = first; index + 1 < last && index < lines.size(); ++index) {
    const std::string_view line = trim(lines[index]);
    between += line.empty() || line.starts_with('#') ? 0 : 1;
  }
  return first <= last && between <= 1;
}

/// Text copied from a web page has these. YAML takes one for a letter, and fails on that line or a later one.
std::optional<diagnostic> find_no_break_space(const source_text& source, std::size_t last_line) {
  const std::string& text = source.text();
  for (auto at = text.find("\u00A0"); at != std::string::npos; at = text.find("\u00A0", at + 1)) {
    if (at == 0 || std::string_view{":- \n"}.find(text[at - 1]) != std::string_view::npos) {
      const diagnostic finding = source.at(at, {.code = "yaml-syntax",
                                                .message = "not valid YAML: a no-break space is no blank",
                                                .remedy = "replace it with a plain space"});
      return follows_closely(source, finding.where.line, last_line) ? std::optional{finding} : std::nullopt;
    }
  }
  return std::nullopt;
}

}  // namespace

quoted_scalars check_yaml_syntax(const source_text& source) {
  yaml_parser_t parser;
  yaml_parser_initialize(&parser);
  const std::unique_ptr<yaml_parser_t, void (*)(yaml_parser_t*)> owner{&parser, yaml_parser_delete};
  yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(source.text().data()),
                               source.text().size());
  std::size_t documents = 0;
  std::size_t depth = 0;
  quoted_scalars quoted;
  std::size_t code_points_passed = 0;
  std::size_t offset = 0;
  for (yaml_event_type_t type = YAML_NO_EVENT; type != YAML_STREAM_END_EVENT;) {
    yaml_event_t event;
    if (yaml_parser_parse(&parser, &event) == 0) {
      const diagnostic failure = describe_failure(parser, source);
      throw input_error{find_no_break_space(source, failure.where.line).value_or(failure)};
    }
    type = event.type;
    const yaml_mark_t mark = event.start_mark;
    if (type == YAML_SCALAR_EVENT && event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE) {
      offset +=
          first_code_points(std::string_view{source.text()}.substr(offset), mark.index - code_points_passed)
              .size();
      code_points_passed = mark.index;
      quoted[offset].assign(reinterpret_cast<const char*>(event.data.scalar.value), event.data.scalar.length);
    }
    yaml_event_delete(&event);
    if (type == YAML_DOCUMENT_START_EVENT && ++documents > 1) {
      throw input_error{source.at(offset_of(mark, source), {.code = "yaml-syntax",
                                                            .message = "a second YAML document starts here",
                                                            .remedy = "keep one document in a file"})};
    }
    if (type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT) {
      --depth;
    } else if ((type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT) &&
               ++depth > limits::nesting_depth) {
      throw input_error{source.at(offset_of(mark, source), nested_too_deep())};
    }
  }
  return quoted;
}

diagnostic nested_too_deep() {
  return {.code = "too-deep",
          .message = fmt::format("nested more than {} levels deep", limits::nesting_depth),
          .remedy = "flatten the data"};
}

}  // namespace mkfan
