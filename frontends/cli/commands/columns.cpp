#include "client/tables/columns.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "client/project/machines.hpp"
#include "frontends/cli/command_line/command.hpp"
#include "runtime/machine/item_fields.hpp"

namespace mkfan {
namespace {

struct columns_arguments {
  std::string machine;
  std::string list;
  std::vector<std::string> headers;
};

std::vector<std::string> keys_read(const loaded_machines& loaded, const std::string& list) {
  machine_set machines;
  for (const machine_file& file : loaded.files) {
    machines.emplace(file.name, build_machine(file.document));
  }
  return find_item_fields(machines, machines.at(loaded.top), list).keys;
}

exit_code show_columns(const columns_arguments& args, terminal& term) {
  std::vector<std::string> headers;
  value_list places;
  for (const std::string& header : args.headers) {
    places.emplace_back(headers.size());
    headers.push_back(to_valid_utf8(header));
  }
  const read_options reading{.item_keys = keys_read(load_machines(args.machine, false), args.list)};
  const row_sink unused;
  row_feed rows{reading, unused};
  const value place_by_key = column_map{headers, rows, {args.list}}.row_of(places);
  if (term.json()) {
    term.print_json(place_by_key);
    return exit_code::done;
  }
  for (const auto& [key, place] : place_by_key.entries()) {
    const std::string& header = headers.at(static_cast<std::size_t>(place.integer_or(0)));
    term.out.write(printable_line(fmt::format("{}: item.{}", header, key)) + "\n");
  }
  return exit_code::done;
}

}  // namespace

command columns_command() {
  command self{.name = "columns",
               .summary = "Show the keys under which a machine gets a table's columns",
               .examples = {"mkfan columns triage.mkl tickets --column 'Ticket ID' --column Subject"}};
  auto& args = self.runs(show_columns);
  self.options.add("MACHINE", args.machine, "A .mkl file, or a machine's name").required().file();
  self.options.add("KEY", args.list, "The list's key in the context").required();
  self.options.add("--column HEADER", args.headers, "A column's header; repeat it for each, in order");
  return self;
}

}  // namespace mkfan
