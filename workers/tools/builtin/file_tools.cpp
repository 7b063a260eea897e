#include "workers/tools/builtin/file_tools.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <map>

#include "base/files/atomic_file.hpp"
#include "base/files/files.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "runtime/value/json.hpp"
#include "workers/tools/builtin/observation.hpp"

namespace mkfan {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t listed_entries = 200;
constexpr std::int64_t compat_default_read_bytes = 65'536;
constexpr std::int64_t compat_most_read_bytes = 262'144;
constexpr auto most_read_bytes = static_cast<std::int64_t>(limits::reply_bytes);
constexpr std::array<std::string_view, 12> data_suffixes{
    ".csv", ".html", ".json", ".jsonl", ".log", ".md", ".toml", ".tsv", ".txt", ".xml", ".yaml", ".yml"};

struct place {
  std::string name;  ///< Relative to the workspace, tidied.
  fs::path target;   ///< With links resolved.
};

place locate(const fs::path& root, std::string path) {
  std::replace(path.begin(), path.end(), '\\', '/');
  if (path.starts_with('/') || path.find('\0') != std::string::npos) {
    throw tool_refusal{"the path must be relative to the workspace"};
  }
  fs::path name;
  for (const std::string& part : split(path, '/')) {
    if (part.empty() || part == ".") {
      continue;
    }
    if (part.starts_with('.')) {
      throw tool_refusal{part == ".." ? "the path may not contain '..'" : "dotfiles are out of bounds"};
    }
    name /= part;
  }
  fs::path target = fs::weakly_canonical(name.empty() ? root : root / name);
  if (!is_visible_in(root, target)) {
    throw tool_refusal{"the path is a link that leaves the workspace or ends at a dotfile"};
  }
  return {name, std::move(target)};
}

value_map list_folder(const fs::path& root, const place& folder) {
  if (!fs::is_directory(folder.target)) {
    throw tool_refusal{"there is no such folder"};
  }
  std::map<std::string, value> first;
  std::size_t count = 0;
  for (const fs::directory_entry& child : fs::directory_iterator{folder.target}) {
    const std::string name = child.path().filename();
    std::error_code gone;  // A dangling link, or a file removed just now, is left out.
    const bool is_file = child.is_regular_file(gone);
    if (name.starts_with('.') || (!is_file && !child.is_directory(gone)) ||
        (child.is_symlink(gone) && !is_visible_in(root, fs::canonical(child, gone)))) {
      continue;
    }
    value_map entry{{"name", to_valid_utf8(name)}, {"kind", is_file ? "file" : "dir"}};
    if (is_file) {
      entry.set("bytes", child.file_size(gone));
    }
    if (!gone) {
      first.emplace(name, std::move(entry));
      if (++count > listed_entries) {
        first.erase(std::prev(first.end()));
      }
    }
  }
  value_list entries;
  for (const auto& [name, entry] : first) {
    entries.push_back(entry);
  }
  return {{"entries", std::move(entries)}, {"count", count}, {"truncated", count > listed_entries}};
}

/// With `whole`, a text that would be cut or changed fails the call.
value_map read_text(const place& file, std::size_t most, bool whole) {
  if (!fs::is_regular_file(file.target)) {
    throw tool_refusal{"there is no such file"};
  }
  std::ifstream stream{file.target, std::ios::binary};
  most = std::min(most, fs::file_size(file.target));
  std::string bytes(most + 1, '\0');
  if (!stream || stream.read(bytes.data(), std::ssize(bytes)).bad()) {
    throw std::system_error{errno, std::generic_category()};
  }
  auto kept = static_cast<std::size_t>(stream.gcount());
  const bool truncated = kept > most;
  if (truncated && whole) {
    throw tool_failure{
        fmt::format("'{}' is larger than {} bytes; give max_bytes to read its start", file.name, most)};
  }
  if (truncated) {
    kept = most;
    for (int back = 0; back < 3 && kept > 0 && (bytes[kept] & 0xC0) == 0x80; ++back) {
      --kept;  // The cut falls between characters.
    }
  }
  std::string_view text{bytes.data(), kept};
  if (text.find('\0') != std::string_view::npos) {
    throw tool_refusal{"the file is binary or UTF-16; save it as UTF-8 text"};
  }
  if (const std::optional<std::size_t> bad = find_invalid_utf8(text); bad && whole) {
    throw tool_failure{fmt::format("'{}' is not UTF-8 at byte {}; save it as UTF-8 text", file.name, *bad)};
  }
  if (constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF"; text.starts_with(byte_order_mark)) {
    text.remove_prefix(byte_order_mark.size());
  }
  return {{"content", to_valid_utf8(text)}, {"bytes", fs::file_size(file.target)}, {"truncated", truncated}};
}

void require_data_file(const place& file, const std::string& config_file) {
  for (const fs::path& path : {fs::path{file.name}, file.target}) {
    const std::string suffix = ascii_lower(path.extension().native());
    if (std::find(data_suffixes.begin(), data_suffixes.end(), suffix) == data_suffixes.end()) {
      throw tool_refusal{fmt::format("only data files can be written: {}", fmt::join(data_suffixes, " "))};
    }
    std::error_code absent;
    if (ascii_lower(path.filename().native()) == "runtime.yaml" ||
        fs::equivalent(file.target, config_file, absent)) {
      throw tool_refusal{"a machine may not write the config"};
    }
  }
}

std::string content_of(const value& input, chunk_source& chunks) {
  const value& given = input["content"];
  if (given.is_null()) {
    throw tool_refusal{"the input has no content"};
  }
  std::optional<std::string> content =
      given.if_string() != nullptr ? given.text() : to_json_within(given, chunks, limits::tool_input_bytes);
  if (!content || content->size() > limits::tool_input_bytes) {
    throw tool_refusal{fmt::format("the content is larger than {} bytes", limits::tool_input_bytes)};
  }
  return *std::move(content);
}

/// Runs `act` on the input's path. `fields` are what the observation holds when that fails.
template <class Action>
std::string observe(std::string_view tool, const file_settings& settings, const std::string& path,
                    const value_map& fields, Action act) {
  observation seen{.tool = tool, .stub = !settings.enabled, .fields = {{"path", path}}};
  const auto note = [&](const value_map& more) {
    for (const auto& [name, content] : more) {
      seen.fields.set(name, content);
    }
  };
  note(fields);
  try {
    if (!settings.enabled) {
      throw tool_refusal{"the file tools are turned off; give --workspace to turn them on"};
    }
    if (!is_folder(settings.workspace)) {
      throw tool_refusal{"the workspace is not a folder"};
    }
    const place found = locate(settings.workspace, path);
    note(act(found));
    seen.fields.set("path", found.name);
  } catch (const tool_refusal& refusal) {
    seen.error = refusal.what();
  } catch (const std::system_error& error) {
    seen.error = error.code().message();  // Its `what` would show the model where the workspace is.
  }
  return to_json(seen);
}

}  // namespace

file_tools::file_tools(file_settings settings) : settings_{std::move(settings)} {
  settings_.workspace = real_path(settings_.workspace);
}

std::string file_tools::problem() const {
  return !settings_.enabled || is_folder(root()) ? "" : fmt::format("{} is not a folder", root());
}

std::string file_tools::readable_file(const std::string& path) const {
  if (!settings_.enabled) {
    throw tool_refusal{"the config turns the file tools off"};
  }
  const place file = locate(root(), path);
  if (!fs::is_regular_file(file.target)) {
    throw tool_refusal{"there is no such file"};
  }
  return fs::path{root()} / file.name;
}

std::string file_tools::list(const value& input, chunk_source& chunks) const {
  return observe("list_files", settings_, input_text(input["path"], chunks),
                 {{"entries", value_list{}}, {"count", 0}, {"truncated", false}},
                 [&](const place& folder) { return list_folder(root(), folder); });
}

std::string file_tools::read(const value& input, chunk_source& chunks) const {
  return observe(
      "read_file", settings_, input_text(input["path"], chunks),
      {{"content", ""}, {"bytes", 0}, {"truncated", false}}, [&](const place& file) {
        const std::int64_t asked = input_number(
            input, "max_bytes", settings_.guards.has(guard::long_file_reads) ? 0 : compat_default_read_bytes);
        const std::int64_t most =
            settings_.guards.has(guard::long_file_reads) ? most_read_bytes : compat_most_read_bytes;
        return read_text(file, asked == 0 ? most : std::clamp<std::int64_t>(asked, 1, most), asked == 0);
      });
}

std::string file_tools::write(const value& input, chunk_source& chunks) const {
  const auto act = [&](const place& file) {
    if (!settings_.writable) {
      throw tool_refusal{"writing is not allowed; start mkfan with --allow-write"};
    }
    require_data_file(file, settings_.config_file);
    const std::string content = content_of(input, chunks);
    const bool existed = fs::exists(fs::symlink_status(file.target));
    if (existed && !says_yes(input_text(input["overwrite"], chunks))) {
      throw tool_refusal{"the file exists; give overwrite: true to replace it"};
    }
    fs::create_directories(file.target.parent_path());
    write_atomically(file.target, content, 0600);
    return value_map{{"bytes", content.size()}, {"written", true}, {"existed", existed}};
  };
  return observe("write_file", settings_, input_text(input["path"], chunks),
                 {{"bytes", 0}, {"written", false}, {"existed", false}}, act);
}

}  // namespace mkfan
