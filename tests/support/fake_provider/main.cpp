#include <fmt/format.h>
#include <sys/resource.h>

#include <map>
#include <optional>

#include "tests/support/fake_provider/server.hpp"

namespace {

constexpr std::string_view usage = R"(usage: fake_provider [OPTION VALUE]...

A deterministic stand-in for a model provider, on 127.0.0.1. It prints its port, and serves:
  POST .../chat/completions, .../v1/messages   calls, in OpenAI's and Anthropic's shapes
  GET /stats, POST /reset                      its counters

A judge is told {"choice": 1}. Any other call gets the contents of each ECHO[...] in its user
message, without fences and with commas between; or else "ok".

  --port P              0, the default, picks a free one
  --tokens-in N         input tokens billed for a reply (10)
  --tokens-out N        output tokens billed for a reply (5)
  --latency-ms L        delay each reply; errors are never delayed
  --jitter-ms J         delay it by up to J more
  --seed S              of the jitter (1)
  --require-key KEY     401 without this key
  --fail-matching TEXT  400 when the body holds TEXT
  --up-ms U             work for U from the start, and then...
  --down-ms D           ...fail every call for D, and so on: with 503 and with 429, in turn
  --max-concurrent C    429 above C calls in flight
  --rps R               429 above R calls a second, with a burst of R
  --drop-every K        of the calls that pass those checks, close every Kth without a reply
  --fail-every K        answer every Kth with 500
  --cut-every K         bill every Kth, and close it halfway through the reply's body
  --slow-every K        make every Kth a straggler...
  --slow-ms S           ...that takes S longer
)";

std::optional<fake::options> parse_options(int argc, char** argv) {
  fake::options read;
  const std::map<std::string_view, std::uint32_t*> numbers{{"--port", &read.port},
                                                           {"--seed", &read.seed},
                                                           {"--tokens-in", &read.tokens_in},
                                                           {"--tokens-out", &read.tokens_out},
                                                           {"--latency-ms", &read.latency_ms},
                                                           {"--jitter-ms", &read.jitter_ms},
                                                           {"--slow-every", &read.slow_every},
                                                           {"--slow-ms", &read.slow_ms},
                                                           {"--fail-every", &read.fail_every},
                                                           {"--drop-every", &read.drop_every},
                                                           {"--cut-every", &read.cut_every},
                                                           {"--up-ms", &read.up_ms},
                                                           {"--down-ms", &read.down_ms},
                                                           {"--rps", &read.rps},
                                                           {"--max-concurrent", &read.max_concurrent}};
  const std::map<std::string_view, std::string*> texts{{"--fail-matching", &read.fail_matching},
                                                       {"--require-key", &read.require_key}};
  for (int i = 1; i + 1 < argc; i += 2) {
    if (texts.contains(argv[i])) {
      *texts.at(argv[i]) = argv[i + 1];
    } else if (!numbers.contains(argv[i]) || !fake::parse_number(argv[i + 1], *numbers.at(argv[i]))) {
      return std::nullopt;
    }
  }
  return argc % 2 == 1 && read.port <= UINT16_MAX ? std::optional{read} : std::nullopt;
}

void allow_many_connections() {
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const std::optional<fake::options> options = parse_options(argc, argv);
  if (!options) {
    fmt::print(stderr, "{}", usage);
    return 2;
  }
  allow_many_connections();
  fake::provider provider{*options};
  fake::server server{provider, static_cast<std::uint16_t>(options->port)};
  fmt::print("{}\n", server.port());
  std::fflush(stdout);
  server.run();
} catch (const std::exception& failure) {
  std::fprintf(stderr, "fake_provider: %s\n", failure.what());
  return 1;
}
