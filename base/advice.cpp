#include "base/advice.hpp"

namespace mkfan {

advice advise(const char* code, std::vector<advice::fact> facts) {
  advice coded;
  coded.code = code;
  coded.facts = std::move(facts);
  return coded;
}

std::string unworded(const advice& given) {
  std::string text = given.text + given.code;
  for (const advice::fact& each : given.facts) {
    text += " " + each.name + "=" + each.text;
  }
  return text;
}

}  // namespace mkfan
