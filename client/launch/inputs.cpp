#include "client/launch/inputs.hpp"

#include <fmt/chrono.h>

#include <filesystem>

#include "base/human.hpp"
#include "base/text.hpp"
#include "client/launch/sampling.hpp"
#include "client/tables/read_rows.hpp"
#include "runtime/check/check.hpp"
#include "runtime/host/list_tools.hpp"
#include "runtime/machine/item_fields.hpp"
#include "runtime/machine/placeholder_check.hpp"
#include "wire/codec/tasks.hpp"

namespace mkfan {
namespace {

std::string root_of(const std::string& path) {
  return path.substr(0, path.find('.'));
}

/// The keys that a host's value could matter to.
std::vector<std::string> known_keys(const machine& top) {
  std::vector<std::string> keys = top.context.keys();
  keys.push_back(top.result);
  for (const machine_state& state : top.states) {
    for (const placeholder* name : state.reads()) {
      keys.push_back(name->root());
    }
    if (state.over && !state.over->placeholders.empty()) {
      keys.push_back(state.over->placeholders.front().root());
    }
  }
  return keys;
}

diagnostic unknown_key(const machine& top, const std::string& key) {
  const std::optional<std::string> near = nearest_name(key, known_keys(top));
  return {.code = "unknown-input",
          .message = fmt::format("machine '{}' does not read the key '{}'", top.name, key),
          .remedy = near ? fmt::format("did you mean '{}'?", *near)
                         : fmt::format("its context has: {}", fmt::join(top.context.keys(), ", "))};
}

bool is_known(const machine& top, const std::string& key) {
  const std::vector<std::string> keys = known_keys(top);
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

/// A first state that maps over a list which nobody gave would succeed, having done nothing.
std::optional<diagnostic> forgotten_list(const machine& top, const value_map& given) {
  const machine_state* entry = top.find_state(top.entry);
  if (entry == nullptr || !entry->over || entry->over->placeholders.empty()) {
    return std::nullopt;
  }
  const std::string& key = entry->over->placeholders.front().root();
  if (given.contains(key) || top.context[key].truthy()) {
    return std::nullopt;
  }
  return diagnostic{.code = "no-list",
                    .message = fmt::format("state '{}' runs over '{}', which is empty", entry->name, key),
                    .remedy = advise("give-rows", {{"key", key}})};
}

void refuse_typos(const placeholder_check& check, const std::string& source) {
  if (std::vector<diagnostic> typos = check.findings({source}); !typos.empty()) {
    throw input_error{std::move(typos)};
  }
}

/// `read_rows`, with a warning when the input goes on after `options.limit` rows.
input_summary read_limited(const std::string& path, const read_options& options, const advice_wording& word,
                           const row_sink& take) {
  read_options one_more = options;
  one_more.limit = std::max(options.limit, options.limit + 1);
  input_summary summary;
  std::size_t rows = 0;
  try {
    summary = read_rows(path, one_more, [&](value row) {
      if (rows < options.limit) {
        take(std::move(row));
      }
      ++rows;
    });
  } catch (const input_error&) {
    if (rows < options.limit) {
      throw;
    }
    ++rows;  // A bad row past the limit is one that was left out.
  }
  if (rows <= options.limit) {
    return summary;
  }
  // The summary must not speak of the row that was left out. Only a pipe cannot be read again.
  if (std::error_code unknown; path != "-" && !std::filesystem::is_fifo(path, unknown)) {
    summary = read_rows(path, options, [](const value&) {});
  }
  summary.warnings.push_back({.level = severity::warning,
                              .code = "limited",
                              .where = {path},
                              .message = word(advise("list-limited", {{"limit", options.limit}})),
                              .remedy = advise("drop-limit")});
  return summary;
}

std::set<std::string> text_tools_of(const tool_host& tools) {
  std::set<std::string> names;
  for (const std::string& name : tools.tool_names()) {
    if (!tools.tool(name).value_or(tool_traits{}).gives_value) {
      names.insert(name);
    }
  }
  return names;
}

/// A slip here would otherwise show only after the states before it were paid for.
void require_list_inputs(const program& code, const tool_host& tools) {
  for (const auto& [name, each] : code.machines) {
    for (const machine_state& state : each.states) {
      if (state.kind != state_kind::tool || !tools.tool(state.target).value_or(tool_traits{}).is_list_tool) {
        continue;
      }
      std::vector<std::string> keys;
      std::ranges::transform(state.input, std::back_inserter(keys), &input_entry::key);
      if (const std::optional<std::string> fault = list_input_fault(state.target, keys)) {
        throw input_error{{.code = "bad-tool-input",
                           .message = fmt::format("state '{}' of '{}' calls {}, and {}", state.name, name,
                                                  state.target, *fault),
                           .remedy = "correct the state's `input`"}};
      }
    }
  }
}

/// The later list would take the place of the other in silence.
void require_one_source(const run_options& options) {
  std::set<std::string> given;
  for (const host_input& each : options.values) {
    given.insert(each.path);
  }
  for (const auto& [key, path] : options.lists) {
    if (!given.insert(key).second) {
      throw input_error{
          {.code = "key-given-twice",
           .where = {path},
           .message = fmt::format("this list is read into '{}', which is given another value too", key),
           .remedy = "give each key once; to run the rows of several files, join them first"}};
    }
  }
}

class input_builder {
public:
  input_builder(const run_options& options, const program& code, const machine& top, std::uint64_t seed,
                const advice_wording& word)
      : options_{options}, code_{code}, top_{top}, word_{word}, to_sample_{lists_to_sample(options, top)} {
    made_.sample = {.size = static_cast<std::uint64_t>(options.sample.value_or(0)), .seed = seed};
  }

  void set(const host_input& given) {
    if (const value_list* rows = given.content.if_list(); rows != nullptr && checks()) {
      placeholder_check check{find_item_fields(code_.machines, top_, given.path).certain};
      for (const value& row : *rows) {
        check.observe(row);
      }
      refuse_typos(check, "the list '" + given.path + "'");
    }
    // A hook or a judge may read any key, so only a near miss is taken for a slip.
    if (const std::string key = root_of(given.path);
        !is_known(top_, key) && nearest_name(key, known_keys(top_))) {
      warn_of(unknown_key(top_, key));
    }
    const bool is_sampled = to_sample_.contains(given.path) && given.content.if_list() != nullptr;
    put(given.path, is_sampled ? sample_of(given) : given.content);
  }

  void read(const std::string& key, const std::string& path, content_writer& content) {
    // A list under a misspelt key would leave the machine's own empty one, and the run would succeed.
    if (!is_known(top_, root_of(key))) {
      throw input_error{unknown_key(top_, root_of(key))};
    }
    const item_fields fields = find_item_fields(code_.machines, top_, key);
    read_options reading{
        .encoding = options_.encoding,
        .item_keys = fields.keys,
        .has_header = options_.has_header,
        .format = options_.input_format,
        .keep = [&](std::string bytes) { return make_payload(std::move(bytes), 0, content.blobs()).hash(); }};
    reading.limit = options_.row_limit ? static_cast<std::size_t>(*options_.row_limit) : reading.limit;
    placeholder_check check{checks() ? fields.certain : std::vector<row_field>{}};
    chunk_writer list{content.blobs()};
    const row_sink observe = [&](const value& row) { check.observe(row); };
    const row_sink store = [&](const value& row) {
      list.add(encode_value(row));
      content.flush();
    };
    const input_summary summary = to_sample_.contains(key)
                                      ? read_sample({key, path}, reading, observe, store)
                                      : read_limited(path, reading, word_, [&](const value& row) {
                                          observe(row);
                                          store(row);
                                        });
    refuse_typos(check, path);
    const auto chunks = std::move(list).finish();
    content.flush();
    const value rows = decode_chunks(chunks);
    put(key, rows);
    pb::Manifest::Input& stored = *made_.lists.Add();
    stored.set_key(key);
    stored.set_digest(digest_of(chunks));
    stored.mutable_headers()->Assign(summary.headers.begin(), summary.headers.end());
    stored.mutable_types()->Assign(summary.types.begin(), summary.types.end());
    stored.set_rows(list_size(rows));
    stored.set_has_attachments(summary.has_attachments);
    stored.set_byte_order_mark(summary.has_byte_order_mark);
    made_.warnings.insert(made_.warnings.end(), summary.warnings.begin(), summary.warnings.end());
  }

  [[nodiscard]] stored_inputs finish() && {
    warn_of(forgotten_list(top_, made_.context));
    return std::move(made_);
  }

private:
  [[nodiscard]] bool checks() const { return options_.guards().has(guard::input_checks); }

  value sample_of(const host_input& given) {
    row_sampler sampler{made_.sample};
    for (const value& row : given.content.items()) {
      sampler.offer(row);
    }
    note_sample(given.path, sampler.offered());
    value_list rows;
    std::move(sampler).finish([&](const value& row, const std::string& /*picture*/) { rows.push_back(row); });
    return rows;
  }

  /// Shows each row to `observe`, and stores only those that are drawn, with their pictures.
  input_summary read_sample(const named_file& list, const read_options& reading, const row_sink& observe,
                            const row_sink& store) {
    std::string held;
    read_options holding = reading;
    holding.keep = [&](std::string bytes) { return content_hash(held = std::move(bytes)); };
    row_sampler sampler{made_.sample};
    input_summary summary = read_limited(list.path, holding, word_, [&](const value& row) {
      observe(row);
      sampler.offer(row, std::exchange(held, {}));
    });
    note_sample(list.name, sampler.offered());
    std::move(sampler).finish([&](const value& row, std::string picture) {
      if (!picture.empty()) {
        reading.keep(std::move(picture));
      }
      store(row);
    });
    return summary;
  }

  void note_sample(const std::string& key, std::uint64_t length) {
    list_sample& drawn = made_.sample;
    if (length <= drawn.size) {
      made_.warnings.push_back({.level = severity::warning,
                                .code = "sample-is-whole",
                                .message = fmt::format("'{}' has only {}, so the sample is all of it", key,
                                                       counted(length, "row"))});
      return;
    }
    drawn.lengths[key] = length;
    made_.warnings.push_back(
        {.level = severity::warning,
         .code = "sampled",
         .message = word_(advise("list-sampled", {{"key", key},
                                                  {"size", human_count(drawn.size)},
                                                  {"length", human_count(length)},
                                                  {"seed", std::to_string(drawn.seed)}}))});
  }

  void warn_of(std::optional<diagnostic> finding) {
    if (finding && checks()) {
      finding->level = severity::warning;
      made_.warnings.push_back(*std::move(finding));
    }
  }

  void put(const std::string& path, value content) {
    const std::string root = root_of(path);
    if (root != path && !made_.context.contains(root)) {
      made_.context.set(root, top_.context[root]);
    }
    made_.context = with_path(std::move(made_.context), path, std::move(content));
  }

  const run_options& options_;
  const program& code_;
  const machine& top_;
  const advice_wording& word_;
  std::set<std::string> to_sample_;
  stored_inputs made_;
};

}  // namespace

void require_data(const pb::Program& code, const run_options& options, const tool_host& tools) {
  value_map given;
  const auto give = [&](const std::string& path, const value& content) {
    // The rows of a list are checked as they are stored.
    given = with_path(std::move(given), path, content.is_list() ? value{value_list{}} : content);
  };
  for (const auto& [path, content] : options.values) {
    give(path, content);
  }
  for (const named_file& list : options.lists) {
    give(list.name, value_list{});
  }
  std::vector<yaml_document> documents;
  for (const pb::Program::Machine& each : code.machines()) {
    documents.push_back(parse_yaml(each.source(), each.path()));
  }
  if (std::vector<diagnostic> found = check_data(documents, given, text_tools_of(tools)); !found.empty()) {
    throw input_error{std::move(found)};
  }
  require_list_inputs(decode_program(code), tools);
}

stored_inputs store_inputs(const run_options& options, const program& code, const machine& top,
                           std::uint64_t seed, content_writer& content, const advice_wording& word) {
  if (options.guards().has(guard::input_checks)) {
    require_one_source(options);
  }
  input_builder inputs{options, code, top, seed, word};
  for (const host_input& given : options.values) {
    inputs.set(given);
  }
  for (const auto& [key, path] : options.lists) {
    inputs.read(key, path, content);
  }
  return std::move(inputs).finish();
}

void add_clock(value_map& inputs, const machine& top) {
  const auto is_blank = [&](const char* key) {
    return top.context.contains(key) && !top.context[key].truthy() && !inputs[key].truthy();
  };
  if (is_blank("today")) {
    inputs.set("today", fmt::format("{:%F}", fmt::localtime(std::time(nullptr))));
  }
  if (is_blank("now")) {
    std::string now = fmt::format("{:%FT%T%z}", fmt::localtime(std::time(nullptr)));
    inputs.set("now", now.insert(now.size() - 2, ":"));
  }
}

}  // namespace mkfan
