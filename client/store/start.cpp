#include "client/store/start.hpp"

#include <fmt/chrono.h>

#include "base/diagnostic.hpp"
#include "base/os/clock.hpp"
#include "base/os/random.hpp"
#include "wire/codec/envelope.hpp"
#include "wire/codec/tasks.hpp"
#include "wire/journal/registry.hpp"

namespace mkfan {

std::string new_run_id() {
  const auto seconds = static_cast<std::time_t>(to_seconds(clock_now()));
  return fmt::format("{:%Y%m%d-%H%M%S}-{:06x}", fmt::gmtime(seconds), secure_random() >> 40);
}

pb::Needs needs_of(const program& code) {
  pb::Needs needs;
  key_set tools;
  key_set hooks;
  for (const auto& [name, each] : code.machines) {
    for (const machine_state& state : each.states) {
      needs.set_model(needs.model() || state.kind == state_kind::generative);
      if (state.kind == state_kind::tool) {
        tools.insert(state.target);
      }
      for (const gate& way_out : state.gates) {
        needs.set_model(needs.model() || way_out.kind == gate_kind::prose);
        if (way_out.kind == gate_kind::hook) {
          hooks.insert(way_out.hook);
        }
      }
    }
  }
  for (const std::string& tool : tools) {
    needs.add_tools(tool);
    if (code.read_only_tools.contains(tool)) {
      needs.add_read_only_tools(tool);
    }
  }
  needs.mutable_hooks()->Assign(hooks.begin(), hooks.end());
  return needs;
}

pb::Group root_group(const plan& top, std::uint64_t id, content_writer& content) {
  pb::Group root = encode_opening({.shared = top, .width = 1}, content.blobs());
  root.set_id(id);
  content.flush();
  return root;
}

std::optional<pb::Resumed> first_terms(const run_store& store, const std::string& id) {
  std::optional<pb::Resumed> terms;
  if (journal& journals = *store.ports().journals; journals.last(id) != 0) {
    journals.read(id, 1, 1, [&](position at, std::string_view entry) {
      const pb::Entry decoded = decode_entry(id, at, entry);
      for (const pb::Record& record : decoded.records()) {
        if (record.has_resumed()) {
          terms = record.resumed();
        }
      }
    });
  }
  return terms;
}

bool start_run(const run_store& store, const std::string& id, run_setup setup) {
  pb::Manifest& manifest = *setup.terms.mutable_manifest();
  manifest.set_format(journal_format);
  manifest.set_run(id);
  manifest.set_uid(secure_random());
  manifest.set_created_ms(to_ms(clock_now()));
  manifest.set_machine(setup.top.machine);
  const std::string digest = manifest.digest();
  *setup.terms.mutable_options()->mutable_rules() = encode_rules(setup.top.rules);

  content_writer content{store.ports().blobs, id};
  std::vector<pb::Record> records;
  if (cost_of(setup.spent).tokens > 0) {
    *records.emplace_back().mutable_accounted()->mutable_session()->mutable_billed() = setup.spent;
  }
  *records.emplace_back().mutable_opened() = root_group(setup.top, 1, content);
  *records.emplace_back().mutable_resumed() = std::move(setup.terms);

  registry::add_run(*store.ports().keys, id);
  stored_run run{.id = id};
  const bool is_new = store.append(run, std::move(records));
  if (!is_new && store.open(id).head().manifest().digest() != digest) {
    throw input_error{{.code = "run-id-taken",
                       .message = fmt::format("run '{}' exists, with another machine, input or flags", id),
                       .remedy = advise("run-id-taken", {{"run", id}})}};
  }
  try {
    store.announce(id);
  } catch (const store_unavailable&) {
    throw;
  } catch (const store_error&) {
    if (is_new) {
      store.discard(id);  // No node would ever hear of it.
    }
    throw;
  }
  return is_new;
}

}  // namespace mkfan
