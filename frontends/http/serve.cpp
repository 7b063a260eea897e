#include "frontends/http/serve.hpp"

#include <spdlog/spdlog.h>

#include "base/text.hpp"
#include "client/inspect/summary.hpp"
#include "client/launch/run_files.hpp"
#include "frontends/http/access.hpp"
#include "frontends/http/replies.hpp"
#include "frontends/http/site.hpp"
#include "frontends/terminal/interrupts.hpp"

namespace mkfan {
namespace {

constexpr std::size_t serving_threads = 128;
constexpr std::size_t shortest_token = 16;

std::string token_for(const serving::listen_address& address) {
  const char* given = std::getenv(serving::token_variable);
  std::string token{trim(given != nullptr ? given : "")};
  if (token.empty() ? !serving::is_loopback(address.host) : token.size() < shortest_token) {
    throw input_error{
        {.code = "token-needed",
         .message = token.empty()
                        ? fmt::format("other computers can reach {}, so it needs a token", address.host)
                        : fmt::format("the token has fewer than {} characters", shortest_token),
         .remedy = fmt::format("export {}=$(openssl rand -hex 24)", serving::token_variable)}};
  }
  return token;
}

void write_files(const run_store& store, run_reader& ended) {
  spdlog::info("run {}: {}", ended.id(), standing_of(ended, false).name());
  const written_files written = run_files{store, ended, {}}.write();
  if (!written.output.empty()) {
    spdlog::info("wrote {}", written.output);
  }
  for (const diagnostic& each : written.findings) {
    spdlog::warn("run {}: {}", ended.id(), to_string(each, command_line_wording));
  }
}

void log_error(const std::string& run, const std::exception& cause) {
  spdlog::error("run {}: {}", run, to_string(cause, command_line_wording));
}

}  // namespace

exit_code serve(const serve_arguments& args, terminal& term) {
  using namespace serving;
  const listen_address address = parse_address(args.listen, "--listen");
  const std::string token = token_for(address);
  const run_store store = open_store(args.store.worded_by(http_wording));
  const interrupts signals;
  background_runs background{store, {[&](run_reader& ended) { write_files(store, ended); }, log_error}};
  // Rows are as the commands write them, with their hints.
  site_commons commons{background, row_browser{store.worded_by(command_line_wording)}};
  site api{store, commons};
  site dashboard{store.worded_by(page_wording), commons};
  const auto answer = [&](const web_request& request) {
    const bool is_page = request.header("mkfan-client") == "dashboard";
    return reply_or_refusal([&] { return (is_page ? dashboard : api).answer(request); },
                            is_page ? page_wording : http_wording);
  };
  {
    const http_server server{
        address,
        {answer, [&](const web_request& request) { return screen_request(request, token); }},
        serving_threads};
    term.json() ? term.print_json(value_map{{"url", server.url()}})
                : term.out.write("The dashboard is at " + server.url() + "\n");
    term.out.flush();
    while (!interrupts::came()) {
      interrupts::wait(std::chrono::hours{1});
    }
    background.interrupt();  // A request may be waiting for one of them.
  }
  if (!background.empty()) {
    spdlog::info("letting the calls in flight land; a second signal leaves at once");
  }
  return exit_code::done;
}

}  // namespace mkfan
