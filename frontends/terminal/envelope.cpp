#include "frontends/terminal/envelope.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace mkfan {
namespace {

constexpr std::size_t excerpt_context = 60;  ///< Code points shown on each side of the caret.

style style_of(severity level) {
  if (level == severity::note) {
    return style::cyan;
  }
  return level == severity::error ? style::red : style::yellow;
}

std::string render_excerpt(const diagnostic& finding, palette paint) {
  const std::size_t column = finding.where.column;
  const std::string_view before = first_code_points(finding.excerpt, column == 0 ? 0 : column - 1);
  const std::string_view after = std::string_view{finding.excerpt}.substr(before.size());
  const std::string_view near_before = last_code_points(before, excerpt_context);
  const std::string left = (near_before.size() < before.size() ? "…" : "") + printable_line(near_before);
  const std::string right =
      cut_to_width(printable_line(first_code_points(after, 4 * excerpt_context)), 2 * excerpt_context);

  const std::string number = finding.where.line == 0 ? "" : std::to_string(finding.where.line);
  std::string text = paint(style::dim, fmt::format("{:>5} | ", number)) + left + right + "\n";
  if (column != 0) {
    text += paint(style::dim, fmt::format("{:{}} | ", "", std::max<std::size_t>(5, number.size()))) +
            std::string(display_width(left), ' ') + paint(style_of(finding.level), "^") + "\n";
  }
  return text;
}

}  // namespace

value to_value(const diagnostic& finding, const advice_wording& word) {
  // A message may quote an argument, a file name or a row, and those can hold any bytes.
  value_map fields{{"severity", to_string(finding.level)},
                   {"message", to_valid_utf8(finding.message)},
                   {"code", finding.code},
                   {"path", to_valid_utf8(finding.where.file)},
                   {"hint", to_valid_utf8(word(finding.remedy))}};
  if (finding.where.line != 0) {
    fields.set("line", finding.where.line);
    fields.set("location", to_valid_utf8(to_string(finding.where)));
  }
  if (finding.where.column != 0) {
    fields.set("column", finding.where.column);
  }
  return fields;
}

value to_value(const envelope& report, const advice_wording& word) {
  value_list diagnostics;
  for (const diagnostic& finding : report.diagnostics) {
    diagnostics.push_back(to_value(finding, word));
  }
  return value_map{{"command", report.command},
                   {"ok", report.ok},
                   {"items", report.items},
                   {"diagnostics", std::move(diagnostics)},
                   {"summary", report.summary}};
}

std::string render(const diagnostic& finding, palette paint) {
  const std::string place = printable_line(to_string(finding.where));
  std::string text = place.empty() ? "" : paint(style::bold, place + ":") + " ";
  text += paint(style_of(finding.level), to_string(finding.level) + ":") + " " + printable(finding.message) +
          "\n";
  if (!finding.excerpt.empty()) {
    text += render_excerpt(finding, paint);
  }
  if (!finding.remedy.empty()) {
    text += "  " + paint(style::cyan, "fix:") + " " + printable(program_wording()(finding.remedy)) + "\n";
  }
  return text;
}

}  // namespace mkfan
