#include <fmt/format.h>

#include "base/human.hpp"
#include "base/text.hpp"
#include "client/review/review_sheet.hpp"
#include "frontends/cli/command_line/command.hpp"
#include "frontends/cli/flags/store_flags.hpp"

namespace mkfan {
namespace {

struct review_arguments {
  std::string run;
  std::string output;
  std::string answers;
  std::string encoding = "UTF-8";
  bool force = false;
  store_options store;
};

exit_code write_questions(const review_arguments& args, const run_store& store, terminal& term) {
  const std::size_t rows = write_sheet(store, args.run, {args.output, args.encoding}, args.force).rows;
  if (term.json()) {
    term.print_json(value_map{{"run", args.run}, {"output", to_valid_utf8(args.output)}, {"rows", rows}});
  } else {
    const std::string path = printable_line(args.output);
    term.err.write(fmt::format("wrote {} to {}\n", counted(rows, "question"), path));
    if (rows > 0) {
      term.err.write(
          fmt::format("  fill in `answer`, and then: mkfan review {} --answers {}\n", args.run, path));
    }
  }
  return exit_code::done;
}

exit_code give_answers(const review_arguments& args, const run_store& store, terminal& term) {
  const value report = take_sheet(store, args.run, {args.answers, args.encoding});
  const auto count = [&](std::string_view key) {
    return static_cast<std::uint64_t>(report[key].integer_or(0));
  };
  for (const value& each : report["refusals"].items()) {
    term.err.write(fmt::format("{} {}: {}\n", term.err.paint(style::red, "refused"),
                               printable_line(each["branch"].text()), each["message"].text()));
  }
  if (const std::uint64_t more = count("refused") - report["refusals"].items().size(); more > 0) {
    term.err.write(fmt::format("… and {} more\n", human_count(more)));
  }
  if (term.json()) {
    term.print_json(report);
  } else {
    term.out.write(fmt::format("took {} · {} refused · {} blank · {} still waiting\n",
                               counted(count("taken"), "answer"), human_count(count("refused")),
                               human_count(count("blank")), human_count(count("waiting"))));
    if (count("taken") > 0) {
      term.out.write(report["status"].text() == "running"
                         ? "  the run goes on with them\n"
                         : fmt::format("  `mkfan resume {}` goes on with them\n", args.run));
    }
  }
  return count("refused") > 0 ? exit_code::failed : exit_code::done;
}

exit_code review(const review_arguments& args, terminal& term) {
  if (args.output.empty() == args.answers.empty()) {
    throw input_error{{.code = "bad-usage",
                       .message = "it either writes the questions or takes the answers",
                       .remedy = advise("questions-then-answers")}};
  }
  const run_store store = open_store(args.store);
  return args.answers.empty() ? write_questions(args, store, term) : give_answers(args, store, term);
}

}  // namespace

command review_command() {
  command self{.name = "review",
               .summary = "Write the questions of waiting rows to a sheet, or take its answers",
               .examples = {"mkfan review RUN --output sheet.csv", "mkfan review RUN --answers sheet.csv"}};
  auto& args = self.runs(review);
  self.options.add("RUN", args.run, "The run's id").required();
  self.options.add("-o, --output PATH", args.output, "Write the waiting rows, with an empty column `answer`")
      .file();
  self.options.add("--answers PATH", args.answers, "Take the answers of a sheet, all or some").file();
  self.options.add("--encoding NAME", args.encoding, "Of the sheet that is read");
  self.options.add("--force", args.force, "Replace a file that has answers not given yet, or other rows");
  add_store_flags(self.options, args.store);
  return self;
}

}  // namespace mkfan
