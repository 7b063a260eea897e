mkfan_library(terminal
  FOLDERS terminal
  PUBLIC mkfan_values
  PRIVATE PkgConfig::utf8proc spdlog::spdlog)

mkfan_library(tables
  FOLDERS tables
  PUBLIC mkfan_machines mkfan_schema
  PRIVATE mkfan_files mkfan_yaml CSV::csv PkgConfig::rapidjson PkgConfig::utf8proc)

mkfan_library(command_line
  FOLDERS command_line
  PUBLIC mkfan_terminal
  PRIVATE CLI11::CLI11)
target_compile_definitions(mkfan_command_line PRIVATE MKFAN_VERSION="${PROJECT_VERSION}")

mkfan_library(project
  FOLDERS project
  PUBLIC mkfan_check
  PRIVATE mkfan_embedded_machines mkfan_files)

mkfan_library(store
  FOLDERS store
  PUBLIC mkfan_command_line mkfan_local mkfan_nats)

mkfan_library(estimate
  FOLDERS estimate
  PUBLIC mkfan_interpreter mkfan_terminal
  PRIVATE mkfan_providers)

mkfan_library(doctor
  FOLDERS doctor
  PUBLIC mkfan_store mkfan_tools
  PRIVATE mkfan_config mkfan_files mkfan_http mkfan_project mkfan_providers)

mkfan_library(watching
  FOLDERS watching
  PUBLIC mkfan_runs mkfan_terminal
  PRIVATE mkfan_launch mkfan_runner mkfan_yaml)

mkfan_library(launch
  FOLDERS launch
  PUBLIC mkfan_project mkfan_runs mkfan_store
  PRIVATE mkfan_files mkfan_tables spdlog::spdlog)

mkfan_library(quote
  FOLDERS quote
  PUBLIC mkfan_estimate mkfan_launch)

mkfan_library(toolbox
  FOLDERS toolbox
  PUBLIC mkfan_launch)

mkfan_library(mcp
  FOLDERS mcp
  PUBLIC mkfan_toolbox)
mkfan_embed(mkfan_mcp mcp_catalog mcp tools.yaml)

mkfan_library(console
  FOLDERS console
  PUBLIC mkfan_toolbox
  PRIVATE mkfan_embedded_machines PkgConfig::libedit)

mkfan_library(serve
  FOLDERS serve
  PUBLIC mkfan_launch
  PRIVATE PkgConfig::httplib spdlog::spdlog)
mkfan_embed(mkfan_serve dashboard_files serve/web *.css *.html *.js *.svg)

mkfan_library(commands
  FOLDERS commands
  PUBLIC
    mkfan_command_line
    mkfan_config
    mkfan_console
    mkfan_doctor
    mkfan_embedded_machines
    mkfan_files
    mkfan_launch
    mkfan_mcp
    mkfan_project
    mkfan_quote
    mkfan_runner
    mkfan_serve
    mkfan_tables
    mkfan_watching
  PRIVATE
    spdlog::spdlog)

# A row is many small allocations, made on one thread and freed on another: glibc's malloc took a fifth of
# the CPU. A sanitizer brings its own.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_library(mkfan_allocator INTERFACE)
else()
  add_library(mkfan_allocator OBJECT allocator.cpp)
  target_link_libraries(mkfan_allocator PUBLIC mkfan_options mimalloc)
endif()

add_executable(mkfan main.cpp)
target_link_libraries(mkfan PRIVATE mkfan_commands mkfan_allocator)
set_target_properties(mkfan PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
