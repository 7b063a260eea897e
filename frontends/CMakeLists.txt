mkfan_library(wording
  FOLDERS wording
  PUBLIC mkfan_base)

mkfan_library(terminal
  FOLDERS terminal
  PUBLIC mkfan_launch mkfan_review mkfan_wording
  PRIVATE spdlog::spdlog)

mkfan_library(agent
  FOLDERS agent/shared
  PUBLIC mkfan_terminal)

mkfan_library(mcp
  FOLDERS agent/mcp
  PUBLIC mkfan_agent
  PRIVATE mkfan_quality)
mkfan_embed(mkfan_mcp mcp_catalog agent/mcp tools.yaml)

mkfan_library(console
  FOLDERS agent/console
  PUBLIC mkfan_agent
  PRIVATE mkfan_embedded_machines PkgConfig::libedit)

mkfan_library(serve
  FOLDERS http
  PUBLIC mkfan_terminal
  PRIVATE mkfan_quality PkgConfig::httplib spdlog::spdlog)
mkfan_embed(mkfan_serve dashboard_files http/web *.css *.html *.js *.svg)

mkfan_library(command_line
  FOLDERS cli/command_line
  PUBLIC mkfan_terminal
  PRIVATE CLI11::CLI11)
target_compile_definitions(mkfan_command_line PRIVATE MKFAN_VERSION="${PROJECT_VERSION}")

mkfan_library(flags
  FOLDERS cli/flags
  PUBLIC mkfan_command_line)

mkfan_library(views
  FOLDERS cli/views
  PUBLIC mkfan_estimate mkfan_quality mkfan_terminal)

mkfan_library(commands
  FOLDERS cli/commands
  PUBLIC mkfan_cluster mkfan_console mkfan_doctor mkfan_flags mkfan_mcp mkfan_runner mkfan_serve mkfan_views
  PRIVATE mkfan_embedded_machines mkfan_files spdlog::spdlog)

add_executable(mkfan cli/main.cpp)
target_link_libraries(mkfan PRIVATE mkfan_commands mkfan_allocator)
set_target_properties(mkfan PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
