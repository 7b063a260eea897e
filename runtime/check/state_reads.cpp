#include "runtime/check/state_reads.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "runtime/check/passes.hpp"
#include "runtime/check/stray_placeholders.hpp"

namespace mkfan {
namespace {

std::string braced(const std::string& path) {
  return "{{" + path + "}}";
}

/// Why `held`, which is no map, has no fields, and what to do about it.
std::string remedy_for_no_map(const possible_value& held, const std::string& name) {
  if (held.sample.is_list()) {
    return fmt::format("'{}' is a list, and a path walks only maps; use it whole, or run a state 'over' it",
                       name);
  }
  if (held.writer == nullptr) {
    return fmt::format("'{}' is {}, and has no fields", name, held.sample.kind_name());
  }
  return held.writer->kind == state_kind::tool
             ? fmt::format(
                   "the tool of state '{}' gives text; use '{}' whole, or bind it with 'returns: json'",
                   held.writer->name, name)
             : fmt::format("state '{}' gives text; add 'parse: json' to it", held.writer->name);
}

class read_checker {
public:
  read_checker(findings& found, data_flow& flow, const machine_start& start, const machine_state& state)
      : found_{found}, flow_{flow}, start_{start}, owner_{*start.owner}, state_{state} {}

  machine_inputs check() {
    const value& written = found_.document().root["states"][state_.name];
    if (state_.over) {
      branch_names_["item"] = check_over(written["over"].text());
    }
    if (state_.fans_out()) {
      branch_names_["index"] = possible_values::anything();
    }
    check_template(path_of(state_) / "prompt", written["prompt"].text(), state_.prompt);
    for (const char* field : {"structure", "execution"}) {
      // mklang's convention is to open with what the state depends on: "Reads {{task}}. The output is…"
      if (!written[field].text().starts_with("Reads ")) {
        check_literal(path_of(state_) / field, written[field], fmt::format("'{}' is no template", field),
                      "move it into the 'prompt'");
      }
    }
    machine_inputs passed;
    for (const input_entry& entry : state_.input) {
      passed.given[entry.key] = check_input(entry);
    }
    branch_names_.clear();
    at_gates_ = true;
    for (const gate& each : state_.gates) {
      check_hook(each);
    }
    return passed;
  }

private:
  /// How far a path leads.
  struct reading {
    possible_values values;  ///< At its end, or else before the key that none of them has.
    std::size_t keys_found = 0;
  };

  [[nodiscard]] possible_values look_up(const std::string& name) const {
    if (const auto own = branch_names_.find(name); own != branch_names_.end()) {
      return own->second;
    }
    return at_gates_ ? flow_.after(owner_, start_.inputs, state_, name)
                     : flow_.before(owner_, start_.inputs, state_, name);
  }

  [[nodiscard]] bool has_name(const std::string& name) const { return !look_up(name).all.empty(); }

  [[nodiscard]] reading read(const std::vector<std::string>& keys) const {
    reading got{look_up(keys.front())};
    if (!got.values.all.empty()) {
      for (got.keys_found = 1; got.keys_found < keys.size(); ++got.keys_found) {
        possible_values below = got.values.member(keys[got.keys_found]);
        if (below.all.empty()) {
          break;
        }
        got.values = std::move(below);
      }
    }
    return got;
  }

  possible_values check_over(const std::string& source) {
    const yaml_path path = path_of(state_) / "over";
    if (state_.over->placeholders.size() != 1) {
      const bool is_name = !source.empty() && word_length(source) == source.size();
      found_.at_value(
          path, severity::error, "not-a-list", "'over' must name one list",
          fmt::format("write it as a placeholder: over: \"{}\"", braced(is_name ? source : "items")));
      return possible_values::anything();
    }
    const std::string& name = state_.over->placeholders.front().path;
    const possible_values list = check_placeholder(path, source, state_.over->placeholders.front());
    if (possible_values items = list.items(); !items.all.empty()) {
      return items;
    }
    const auto& [sample, writer] = list.all.front();
    advice remedy = advise("give-rows", {{"key", name}});
    if (writer != nullptr) {
      remedy =
          writer->kind == state_kind::tool
              ? "bind the tool with 'returns: json', or make a list of its text in a state with 'parse: list'"
              : fmt::format("add 'parse: list' to state '{}'", writer->name);
    } else if (!start_.caller.empty()) {
      remedy = fmt::format("pass it a list from {}, as one placeholder and nothing else", start_.caller);
    }
    found_.at_value(path, level_for(list), "not-a-list",
                    fmt::format("state '{}' runs over '{}', which is {} and no list", state_.name, name,
                                sample.kind_name()),
                    std::move(remedy));
    return possible_values::anything();
  }

  possible_values check_input(const input_entry& entry) {
    const yaml_path path = path_of(state_) / "input" / entry.key;
    if (!entry.text) {
      check_literal(path, entry.literal, "a list or a map under 'input' is no template",
                    "give it a key of its own right under 'input', in quotes");
      return {{{entry.literal}}};
    }
    possible_values last = check_template(path, entry.literal.text(), *entry.text);
    return entry.text->whole() != nullptr ? std::move(last) : possible_values{{{entry.literal}}};
  }

  /// Gives what its last placeholder reads.
  possible_values check_template(const yaml_path& path, const std::string& source,
                                 const text_template& text) {
    const template_setting setting{[this](const std::string& name) { return has_name(name); },
                                   ignores_item(state_)};
    for (const auto& [written, meant] : find_stray_placeholders(source, setting)) {
      report(path, written,
             {.code = "stray-placeholder",
              .message = fmt::format("{} is no placeholder, so it would be sent as it stands", written),
              .remedy = fmt::format("write {}: a placeholder holds only words and dots. To send such text, "
                                    "make it a value under 'context'",
                                    braced(meant))});
    }
    possible_values last;
    std::set<std::string> seen;
    for (const placeholder& each : text.placeholders) {
      if (seen.insert(each.path).second) {
        last = check_placeholder(path, source, each);
      }
    }
    return last;
  }

  [[nodiscard]] bool is_in_prompt(const std::string& path) const {
    const std::vector<placeholder>& read = state_.prompt.placeholders;
    return std::any_of(read.begin(), read.end(), [&](const placeholder& each) {
      return (path + ".").starts_with(each.path + ".") || each.path.starts_with(path + ".");
    });
  }

  /// Text that is sent as it is may speak of placeholders that mean nothing here, or that the prompt holds.
  void check_literal(const yaml_path& path, const value& content, const std::string& cause,
                     const char* remedy) {
    const auto refuse = [&](const yaml_path& place, const std::string& name) {
      report(place, braced(name),
             {.code = "stray-placeholder",
              .message = fmt::format("{}, so {} would be sent as it stands", cause, braced(name)),
              .remedy = remedy});
    };
    const text_template text = parse_template(content.text());
    for (const placeholder& each : text.placeholders) {
      if (has_name(each.root()) && !is_in_prompt(each.path)) {
        refuse(path, each.path);
      }
    }
    for (std::size_t i = 0; i < content.items().size(); ++i) {
      check_literal(path / i, content.items()[i], cause, remedy);
    }
    for (const auto& [key, member] : content.entries()) {
      // This is how YAML reads an unquoted {item.text}.
      if (member.is_null() && key.starts_with("item.") && has_name("item")) {
        refuse(path, key);
      }
      check_literal(path / key, member, cause, remedy);
    }
  }

  possible_values check_placeholder(const yaml_path& path, std::string_view source, const placeholder& use) {
    reading got = read(use.keys);
    if (got.keys_found == use.keys.size()) {
      return std::move(got.values);
    }
    report(path, source.substr(use.offset, source.find("}}", use.offset) + 2 - use.offset),
           {.level = level_for(got.values),
            .code = "unknown-placeholder",
            .message = fmt::format("nothing provides {}{}", braced(use.path), when_called()),
            .remedy = remedy_for(use.keys, got)});
    return possible_values::anything();
  }

  void check_hook(const gate& each) {
    const std::string key = compared_key(each);
    if (key.empty() || has_name(key)) {
      return;
    }
    const std::vector<std::string> keys = split(key, '.');
    const reading got = read(keys);
    if (got.keys_found == keys.size()) {
      return;
    }
    // A comparison is a fair way to ask whether the host's map has an optional field.
    if (got.keys_found > 0 && got.values.host_may_set && got.values.all.front().writer == nullptr &&
        (!start_.is_host_known || !found_.nearest(keys[got.keys_found], got.values.keys()))) {
      return;
    }
    report(path_of(state_, each) / "hook", key,
           {.code = "unknown-hook-key",
            .message = fmt::format("the hook compares '{}', which is never set{}", key, when_called()),
            .remedy = remedy_for(keys, got)});
  }

  [[nodiscard]] std::string remedy_for(const std::vector<std::string>& keys, const reading& got) const {
    if (got.keys_found == 0) {
      return remedy_for_root(keys);
    }
    const auto missing = keys.begin() + static_cast<std::ptrdiff_t>(got.keys_found);
    const std::vector<std::string> present = got.values.keys();
    return present.empty()
               ? remedy_for_no_map(got.values.all.front(),
                                   fmt::format("{}", fmt::join(keys.begin(), missing, ".")))
               : found_.suggest(*missing, present) + " (declare an optional field under 'context')";
  }

  [[nodiscard]] std::string remedy_for_root(const std::vector<std::string>& keys) const {
    const std::string& name = keys.front();
    const std::string declare =
        start_.caller.empty()
            ? fmt::format("declare '{}' under 'context', with its default", name)
            : fmt::format("add '{}' to that state's 'input', or declare it under 'context'", name);
    if (name == "item" || name == "index") {
      return fmt::format("'{}' exists only in the prompt or input of a state with 'over'{}{}", name,
                         name == "index" ? " or 'sample'" : "", start_.caller.empty() ? "" : "; " + declare);
    }
    if (const machine_state* named = owner_.find_state(name); named != nullptr && has_name(named->output)) {
      return fmt::format("did you mean '{}', the output of state '{}'?", named->output, name);
    }
    const std::string field = braced(fmt::format("item.{}", fmt::join(keys, ".")));
    const bool has_item = branch_names_.contains("item");
    if (const auto meant = found_.nearest(name, known_names()); meant && *meant != name && has_name(*meant)) {
      return fmt::format("did you mean '{}'{}?", *meant, has_item && *meant != "item" ? ", or " + field : "");
    }
    if (has_item) {
      return fmt::format("for a field of the row, write {}; else {}", field, declare);
    }
    const bool comes_later = std::any_of(owner_.states.begin(), owner_.states.end(),
                                         [&](const machine_state& each) { return each.output == name; });
    return comes_later ? "the state with that output never runs before this one; " + declare : declare;
  }

  [[nodiscard]] std::vector<std::string> known_names() const {
    std::vector<std::string> names = owner_.context.keys();
    for (const auto* given : {&start_.inputs.given, &branch_names_}) {
      for (const auto& entry : *given) {
        names.push_back(entry.first);
      }
    }
    for (const machine_state& each : owner_.states) {
      names.push_back(each.output);
    }
    return names;
  }

  [[nodiscard]] severity level_for(const possible_values& lacking) const {
    return lacking.host_may_set && !start_.is_host_known ? severity::warning : severity::error;
  }

  [[nodiscard]] std::string when_called() const {
    return start_.caller.empty() ? "" : fmt::format(" when {} calls this machine", start_.caller);
  }

  void report(const yaml_path& path, std::string_view text, diagnostic finding) {
    found_.add(found_.document().at_text(path, text, std::move(finding)));
  }

  findings& found_;
  data_flow& flow_;
  const machine_start& start_;
  const machine& owner_;
  const machine_state& state_;
  std::map<std::string, possible_values> branch_names_;
  bool at_gates_ = false;
};

}  // namespace

machine_inputs check_reads(findings& found, data_flow& flow, const machine_start& start,
                           const machine_state& state) {
  return read_checker{found, flow, start, state}.check();
}

}  // namespace mkfan
