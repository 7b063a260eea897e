#include "actors/node/exit_reason.hpp"

#include <caf/atom.hpp>
#include <caf/make_message.hpp>

#include "wire/codec/values.hpp"
#include "wire/ports/ports.hpp"

namespace mkfan {
namespace {

constexpr caf::atom_value exit_category = caf::atom("mkfan");

}  // namespace

caf::error exit_reason(exit_cause cause, std::string text) {
  return {static_cast<std::uint8_t>(cause), exit_category, caf::make_message(std::move(text))};
}

caf::error exit_reason_for(const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const store_error& cause) {
    return exit_reason(exit_cause::store_failure, cause.what());
  } catch (const malformed& cause) {
    return exit_reason(exit_cause::store_failure, cause.what());
  } catch (const std::exception& cause) {
    return exit_reason(exit_cause::fault, cause.what());
  } catch (...) {
    return exit_reason(exit_cause::fault, "an exception of unknown type");
  }
}

bool has_cause(const caf::error& reason, exit_cause cause) {
  return reason && reason.category() == exit_category && reason.code() == static_cast<std::uint8_t>(cause);
}

std::string text_of(const caf::error& reason) {
  if (!reason) {
    return {};
  }
  return reason.category() == exit_category ? reason.context().get_as<std::string>(0) : to_string(reason);
}

}  // namespace mkfan
