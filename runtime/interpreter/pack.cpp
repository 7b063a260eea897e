#include "runtime/interpreter/pack.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "runtime/interpreter/json_in_reply.hpp"
#include "runtime/interpreter/probe.hpp"
#include "runtime/interpreter/wording.hpp"
#include "runtime/schema/keyed.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

/// As a model would read it, so in any case and with any blanks.
bool has_row_frame(std::string_view text) {
  for (std::size_t at = text.find('['); at != std::string_view::npos; at = text.find('[', at + 1)) {
    const std::string_view word = trim_start(text.substr(at + 1));
    if (ascii_lower(word.substr(0, 3)) == "row" &&
        trim_start(word.substr(3)).find_first_of("0123456789") == 0) {
      return true;
    }
  }
  return false;
}

/// The keys are scattered, so that a model that counts its answers matches none of them to the wrong row.
/// They are the powers of 11 modulo 1,009, of which the first 1,008 differ.
std::vector<std::string> row_keys(std::size_t rows) {
  std::vector<std::string> keys;
  for (unsigned power = 11; keys.size() < rows; power = power * 11 % 1009) {
    keys.push_back(std::to_string(1000 + power));
  }
  return keys;
}

/// What the model may have replied to the row alone, the likeliest first. Some write a row's JSON as a
/// string. Where text is wanted, other JSON would come out respelled, as 3.1 for 3.10.
std::vector<std::string> readings_of(const value& answer, const reply_form& form) {
  if (answer.if_string() == nullptr) {
    const bool is_exact = answer.if_float() == nullptr && answer.if_map() == nullptr && !answer.is_list();
    const bool is_meant = is_exact || form.parse != parse_mode::none || form.schema;
    return answer.is_null() || !is_meant ? std::vector<std::string>{} : std::vector{to_json(answer)};
  }
  if (trim(answer.text()).empty()) {
    return {};
  }
  // Only a schema that asks for strings makes one the answer, and not an excuse or broken JSON.
  const value& asked = form.schema && form.parse != parse_mode::none ? form.schema->document() : value{};
  const bool may_be_a_string = asked["type"].text() == "string" || asked["enum"].truthy();
  return may_be_a_string ? std::vector{to_json(answer), answer.text()} : std::vector{answer.text()};
}

/// Divides `total` by weight, into parts that add up to it exactly.
template <class Weight, class Take>
void divide(std::int64_t total, std::vector<row_share>& shares, Weight weight_of, Take take) {
  double left = 0;
  for (const row_share& each : shares) {
    left += static_cast<double>(weight_of(each));
  }
  for (row_share& each : shares) {
    const auto weight = static_cast<double>(weight_of(each));
    const auto part = static_cast<std::int64_t>(static_cast<double>(total) * (weight / left));
    take(each.reply, part);
    total -= part;
    left -= weight;
  }
}

/// Each share comes with the length of its prompt in place of its input tokens.
void divide_bill(const call_result& whole, std::vector<row_share>& shares) {
  const auto input = [](const row_share& each) { return each.reply.usage.input + 1; };
  const auto output = [](const row_share& each) { return each.reply.text.size() + 1; };
  const auto both = [](const row_share& each) { return each.reply.usage.total() + 1; };
  const token_usage& used = whole.usage;
  divide(used.cached, shares, input, [](call_result& to, std::int64_t part) { to.usage.cached = part; });
  divide(used.cache_write, shares, input,
         [](call_result& to, std::int64_t part) { to.usage.cache_write = part; });
  divide(used.input - used.cached - used.cache_write, shares, input, [](call_result& to, std::int64_t part) {
    to.usage.input = part + to.usage.cached + to.usage.cache_write;
  });
  divide(used.output, shares, output, [](call_result& to, std::int64_t part) { to.usage.output = part; });
  divide(whole.nano_usd.value_or(0), shares, both,
         [](call_result& to, std::int64_t part) { to.nano_usd = part; });
}

}  // namespace

bool suits_a_pack(const model_request& request) {
  return request.opens_a_row && request.call.pictures.empty() && !request.call.reason &&
         !has_row_frame(request.user.text());
}

void pack::give(call_result reply) {
  reply_ = reply_ ? resolve_doubt(*std::move(reply_), std::move(reply)) : std::move(reply);
}

std::variant<call_request, unpacking> pack::advance(content_source& content) {
  gather(content);
  if (members_.size() < 2) {
    return unpacking{};
  }
  if (reply_ && !reply_->doubted) {
    return share_out(*reply_);
  }
  call_request call = ask();
  if (reply_) {
    make_probe(std::get<model_request>(call.what), *reply_);
  }
  call.id = identify(call);
  return call;
}

void pack::gather(content_source& content) {
  for (; gathered_ < rows_.size(); ++gathered_) {
    request first = task{plan_, rows_[gathered_].index, rows_[gathered_].item}.advance(content);
    if (auto* need = std::get_if<need_chunk>(&first)) {
      throw missing_chunk{std::move(need->hash)};
    }
    auto* call = std::get_if<call_request>(&first);
    const auto* asked = call != nullptr ? std::get_if<model_request>(&call->what) : nullptr;
    if (asked != nullptr && suits_a_pack(*asked)) {
      members_.push_back({rows_[gathered_].index, std::move(*call)});
    }
  }
}

call_request pack::ask() const {
  const model_request& first = members_.front().asked();
  model_request packed{.call = first.call, .variant = first.variant, .form = {.strict = true}};
  const std::string rule =
      fmt::format("{}{}", wording::pack_rule,
                  first.form.parse == parse_mode::none ? wording::packed_as_text : wording::packed_as_json);
  packed.call.system += rule;
  packed.long_system = first.lasting_system() + rule;
  packed.call.rows = members_.size();
  const std::vector<std::string> keys = row_keys(members_.size());
  if (!first.call.schema.is_null()) {
    packed.call.schema = keyed_schema(first.call.schema, keys);
  }
  for (std::size_t number = 0; const member& each : members_) {
    packed.user.append(fmt::format("{}[row {}]\n", number == 0 ? "" : "\n\n", keys[number]));
    packed.user.append(each.asked().user);
    packed.call.unpacked_bytes += prompt_bytes(each.asked());
    ++number;
  }
  return {std::move(packed), members_.front().alone.state};
}

unpacking pack::share_out(const call_result& reply) const {
  if (reply.status != call_status::ok || reply.truncated || reply.broken_off) {
    return {.is_halved = true};
  }
  const value answers = json_in_reply(trim(reply.text)).value_or(value{});
  unpacking done;
  const std::vector<std::string> keys = row_keys(members_.size());
  for (std::size_t number = 0; const member& each : members_) {
    for (std::string& text : readings_of(answers[keys[number++]], each.asked().form)) {
      call_result share{.text = std::move(text),
                        .finish_reason = reply.finish_reason,
                        .model = reply.model,
                        .usage = {std::ssize(each.asked().user.text())}};
      if (!fault_of(each.asked().form, share)) {
        done.shares.push_back({each.index, each.alone.id, each.alone.cuts, std::move(share)});
        break;
      }
    }
  }
  divide_bill(reply, done.shares);
  return done;
}

}  // namespace mkfan
