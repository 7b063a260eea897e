#include "runtime/interpreter/trial_answer.hpp"

#include "runtime/interpreter/json_in_reply.hpp"
#include "runtime/value/label.hpp"

namespace mkfan {

value to_value(const trial_answer& answer) {
  value_map fields{{"tokens", value_list{answer.usage.input, answer.usage.output}}};
  if (!answer.reply) {
    return fields;
  }
  fields.set("output", answer.reply->result);
  fields.set("model", answer.reply->model);
  if (!answer.reply->reasoning.empty()) {
    fields.set("reasoning", answer.reply->reasoning);
  }
  if (!answer.reply->truncated_by.empty()) {
    fields.set("truncated_by", answer.reply->truncated_by);
  }
  if (answer.confidence) {
    fields.set("confidence", *answer.confidence);
  }
  if (answer.is_dear) {
    fields.set("dear", true);
  }
  return fields;
}

trial_answer read_trial_answer(const value& result) {
  trial_answer answer{.is_dear = result["dear"].truthy()};
  if (const value_list& tokens = result["tokens"].items(); tokens.size() == 2) {
    answer.usage = {tokens[0].integer_or(0), tokens[1].integer_or(0)};
  }
  if (const value* output = result.entries().find("output")) {
    answer.reply = outcome{.result = *output,
                           .reasoning = result["reasoning"].text(),
                           .truncated_by = result["truncated_by"].text(),
                           .model = result["model"].text()};
  }
  if (const double* confidence = result["confidence"].if_float()) {
    answer.confidence = *confidence;
  }
  return answer;
}

value compared_part(const value& output, const std::string& field) {
  if (field.empty()) {
    return output;
  }
  const value whole = output.if_string() != nullptr ? json_in_reply(output.text()).value_or(value{}) : output;
  const value* part = find_field(whole, field);
  return part != nullptr ? *part : value{};
}

}  // namespace mkfan
