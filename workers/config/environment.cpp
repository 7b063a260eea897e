#include "workers/config/environment.hpp"

#include <algorithm>
#include <optional>

#include "base/limits.hpp"
#include "base/os/variable.hpp"
#include "base/text.hpp"
#include "runtime/yaml/source_text.hpp"

namespace mkfan {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::size_t most_warnings = 20;

struct assignment {
  std::string name;
  std::string text;
};

/// Takes from the front of `rest` whatever comes before any of `stops`.
std::string_view take_until(std::string_view& rest, std::string_view stops) {
  const std::string_view taken = rest.substr(0, rest.find_first_of(stops));
  rest.remove_prefix(taken.size());
  return taken;
}

void skip_blanks(std::string_view& rest) {
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
}

/// Takes the rest of a line, and says whether it held no more than a comment.
bool take_line_end(std::string_view& rest) {
  const std::string_view tail = trim(take_until(rest, "\n"));
  return tail.empty() || tail.starts_with('#');
}

/// A quoted value may span lines. Takes nothing when the quote is never closed.
std::optional<std::string> take_quoted(std::string_view& rest) {
  const char quote = rest.front();
  const std::string_view escapes = quote == '"' ? R"(\'"abfnrtv)" : R"(\')";
  constexpr std::string_view meanings = "\\'\"\a\b\f\n\r\t\v";
  std::string text;
  for (std::size_t at = 1; at < rest.size(); ++at) {
    if (rest[at] == quote) {
      rest.remove_prefix(at + 1);
      return text;
    }
    const std::size_t escape = rest[at] == '\\' && at + 1 < rest.size() ? escapes.find(rest[at + 1]) : npos;
    text += escape == npos ? rest[at] : meanings[escape];
    at += escape == npos ? 0 : 1;
  }
  return std::nullopt;
}

/// A `#` starts a comment only after a blank.
std::string take_bare(std::string_view& rest) {
  const std::string_view line = take_until(rest, "\n");
  return std::string{trim(line.substr(0, std::min(line.find(" #"), line.find("\t#"))))};
}

/// Takes at least the rest of the line, whether or not it is an assignment.
std::optional<assignment> take_assignment(std::string_view& rest) {
  if (rest.starts_with("export ") || rest.starts_with("export\t")) {
    take_until(rest, " \t");
    skip_blanks(rest);
  }
  const std::string name{trim(take_until(rest, "=# \t\n"))};
  skip_blanks(rest);
  if (name.empty() || !rest.starts_with('=')) {
    take_line_end(rest);
    return std::nullopt;
  }
  rest.remove_prefix(1);
  std::string_view quoted = rest;
  skip_blanks(quoted);
  if (!quoted.starts_with('"') && !quoted.starts_with('\'')) {
    return assignment{name, take_bare(rest)};
  }
  rest = quoted;
  const std::optional<std::string> text = take_quoted(rest);
  return take_line_end(rest) && text ? std::optional{assignment{name, *text}} : std::nullopt;
}

/// Stops once the result is longer than `most_bytes`, since references can double it on each line.
std::string expand(std::string_view text, const env_file& so_far, std::size_t most_bytes) {
  const auto read = [&](const std::string& name, bool /*has_default*/) {
    const std::string own = process_variable(name);
    const auto earlier = so_far.variables.find(name);
    return own.empty() && earlier != so_far.variables.end() ? earlier->second : own;
  };
  return expand_variables(text, read, most_bytes);
}

diagnostic without_excerpt(diagnostic finding) {
  finding.excerpt.clear();
  return finding;
}

source_text decode(std::string_view bytes, const std::string& path) {
  try {
    return source_text{bytes, path};
  } catch (const input_error& failure) {
    throw input_error{without_excerpt(failure.findings().front())};
  }
}

const env_file* first_file_with(const std::vector<env_file>& files, const std::string& name) {
  const auto found = std::ranges::find_if(files, [&](const env_file& file) {
    const auto entry = file.variables.find(name);
    return entry != file.variables.end() && !entry->second.empty();
  });
  return found == files.end() ? nullptr : &*found;
}

}  // namespace

std::string expand_variables(std::string_view text, const variable_reader& read, std::size_t most_bytes) {
  std::string out;
  while (out.size() <= most_bytes) {
    const std::size_t open = text.find("${");
    const std::size_t close = text.find('}', open);
    if (close == npos) {
      return out.append(text);
    }
    const std::string_view reference = text.substr(open + 2, close - open - 2);
    const std::size_t fallback = reference.find(":-");
    const std::string meant = read(std::string{reference.substr(0, fallback)}, fallback != npos);
    out.append(text.substr(0, open));
    out.append(meant.empty() && fallback != npos ? reference.substr(fallback + 2) : meant);
    text.remove_prefix(close + 1);
  }
  return out;
}

env_file parse_env_file(std::string_view bytes, const std::string& path) {
  const source_text source = decode(bytes, path);
  env_file file{.path = path};
  std::size_t room = limits::document_bytes;
  for (std::string_view rest = trim_start(source.text()); !rest.empty(); rest = trim_start(rest)) {
    const std::size_t start = source.text().size() - rest.size();
    if (rest.starts_with('#')) {
      take_line_end(rest);
    } else if (const std::optional<assignment> line = take_assignment(rest)) {
      std::string text = expand(line->text, file, room);
      if (text.size() > room) {
        throw input_error{without_excerpt(source.at(start, {.code = "too-large",
                                                            .message = "the file's references expand too far",
                                                            .remedy = "write this value out"}))};
      }
      room -= text.size();
      file.variables[line->name] = std::move(text);
    } else if (file.warnings.size() < most_warnings) {
      file.warnings.push_back(
          without_excerpt(source.at(start, {.level = severity::warning,
                                            .code = "bad-env-line",
                                            .message = "skipped a line that sets no variable",
                                            .remedy = "write NAME=value, and close any quote"})));
    }
  }
  return file;
}

std::string layered_environment::get(const std::string& name) const {
  const std::string own = process_variable(name);
  const env_file* file = first_file_with(files, name);
  return own.empty() && file != nullptr ? file->variables.at(name) : own;
}

std::string layered_environment::source_of(const std::string& name) const {
  if (!process_variable(name).empty()) {
    return "the environment";
  }
  const env_file* file = first_file_with(files, name);
  return file != nullptr ? file->path : "";
}

}  // namespace mkfan
