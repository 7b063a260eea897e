#include "client/rewind/understudy.hpp"

#include <algorithm>

#include "base/overloaded.hpp"
#include "runtime/host/builtin_hooks.hpp"
#include "runtime/host/list_tools.hpp"
#include "runtime/value/json.hpp"
#include "wire/codec/tasks.hpp"
#include "workers/providers/sim.hpp"

namespace mkfan {
namespace {

/// An invisible separator: no real text has it, and it adds little to a length.
constexpr std::string_view mark = "\u2063";
/// A schema may refuse the change of any one value, and each try is a validation.
constexpr std::size_t values_tried = 32;

using leaf_change = std::function<value(const value& leaf)>;

value with_leaves(const value& content, const leaf_change& change) {
  if (content.if_map() != nullptr) {
    value_map entries;
    for (const auto& [key, each] : content.entries()) {
      entries.set(key, with_leaves(each, change));
    }
    return entries;
  }
  if (content.if_list() != nullptr) {
    value_list items;
    for (const value& each : content.items()) {
      items.push_back(with_leaves(each, change));
    }
    return items;
  }
  return change(content);
}

value_list leaves_of(const value& content) {
  value_list leaves;
  static_cast<void>(with_leaves(content, [&](const value& leaf) { return leaves.emplace_back(leaf); }));
  return leaves;
}

value changed(const value& leaf) {
  if (leaf.if_string() != nullptr) {
    return leaf.text() + std::string{mark};
  }
  if (leaf.if_bool() != nullptr) {
    return !leaf.truthy();
  }
  return leaf.is_null() || leaf.is_list() ? leaf : value{leaf.number_or(0) + 1};
}

bool is_marked(const value& content) {
  return std::ranges::any_of(leaves_of(content),
                             [](const value& leaf) { return leaf.text().ends_with(mark); });
}

/// As many of the values changed as the schema allows. Its own values are the candidates for an `enum`.
value changed_within(value output, const value& schema, const std::function<bool(const value&)>& fits) {
  if (value whole = with_leaves(output, changed); fits(whole)) {
    return whole;
  }
  const value_list leaves = leaves_of(output);
  const value_list named = leaves_of(schema);
  for (std::size_t place = 0; place < std::min(leaves.size(), values_tried); ++place) {
    value_list candidates{changed(leaves[place])};
    candidates.insert(candidates.end(), named.begin(), named.end());
    for (const value& candidate : candidates) {
      std::size_t at = 0;
      value tried = with_leaves(output, [&](const value& leaf) { return at++ == place ? candidate : leaf; });
      if (candidate != leaves[place] && fits(tried)) {
        output = std::move(tried);
        break;
      }
    }
  }
  return output;
}

call_result usable_reply(const model_request& asked, const pb::Call* precedent) {
  if (precedent != nullptr) {
    call_result reply = decode_call(*precedent);
    reply.doubted = false;
    if (!fault_of(asked.form, reply)) {
      return reply;
    }
  }
  model_call call = asked.call;
  call.user = asked.user.text();
  return simulate_reply({}, call);
}

call_result answer_model(const model_request& asked, const pb::Call* precedent) {
  call_result reply = usable_reply(asked, precedent);
  const auto output = asked.call.is_judge() ? std::nullopt : std::optional{read_output(asked.form, reply)};
  if (!output || !*output) {
    return reply;
  }
  const auto text_of = [&](const value& content) {
    return asked.form.parse == parse_mode::none && content.if_string() != nullptr ? content.text()
                                                                                  : to_json(content);
  };
  reply.text = text_of(changed_within(**output, asked.call.schema, [&](const value& content) {
    return !fault_of(asked.form, {.text = text_of(content), .finish_reason = reply.finish_reason});
  }));
  return reply;
}

}  // namespace

call_result understudy::answer(const call_request& asked, const pb::Call* precedent) {
  return std::visit(overloaded{[&](const model_request& model) { return answer_model(model, precedent); },
                               [&](const tool_request&) { return answer_tool(asked, precedent); },
                               [&](const hook_call& hook) { return answer_hook(hook, precedent); },
                               [&](const person_request&) {
                                 return call_result{.text = (precedent != nullptr ? precedent->text() : "") +
                                                            std::string{mark}};
                               }},
                    asked.what);
}

call_result understudy::answer_tool(const call_request& asked, const pb::Call* precedent) {
  const tool_call& call = std::get<tool_request>(asked.what).call;
  if (is_list_tool(call.name)) {
    return call.name == "filter" ? filter(call) : call_list_tool(call.name, call.input, lists_);
  }
  call_result result = precedent != nullptr ? decode_call(*precedent) : call_result{};
  if (precedent == nullptr || precedent->request().hash() != asked.id.hash) {
    result.text += mark;
    result.data = result.data ? std::optional{with_leaves(*result.data, changed)} : std::nullopt;
  }
  return result;
}

/// Whether a new reply passes is not known, so each does. It comes after the others: spares follow their
/// items.
call_result understudy::filter(const tool_call& call) {
  const std::unique_ptr<list_builder> known = lists_.new_list();
  const std::unique_ptr<list_builder> unknown = lists_.new_list();
  list_reader rows{call.input["list"], lists_};
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const value row = rows.at(index);
    (is_marked(row) ? unknown : known)->add(row);
  }
  value_map input = call.input.entries();
  input.set("list",
            chunked_list{known->finish(), is_results(input["list"]) ? list_role::results : list_role::plain});
  call_result result = call_list_tool(call.name, input, lists_);
  if (result.data) {
    std::vector<chunk> kept = chunks_of(*result.data);
    std::ranges::move(unknown->finish(), std::back_inserter(kept));
    result.data = results_of(std::move(kept));
  }
  return result;
}

/// A hook that may read a new reply goes the way that it went before.
call_result understudy::answer_hook(const hook_call& call, const pb::Call* precedent) {
  if (precedent != nullptr) {
    return decode_call(*precedent);
  }
  return {.text = builtin_hook(call, lists_).value_or(true) ? "true" : "false"};
}

}  // namespace mkfan
