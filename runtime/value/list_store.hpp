#pragma once

#include "runtime/value/list.hpp"

namespace mkfan {

/// Makes a list of any length.
class list_builder {
public:
  virtual ~list_builder() = default;
  virtual void add(const value& item) = 0;
  [[nodiscard]] virtual std::vector<chunk> finish() = 0;
};

/// Brings together the members that have one key, however many members and keys there are.
class grouping {
public:
  virtual ~grouping() = default;
  virtual void add(std::string_view key, const value& member) = 0;
  /// The groups in order of first appearance, and each one's members as they were added.
  virtual void visit_members(const std::function<void(const value& member, bool is_first)>& visit) = 0;
  /// The largest group first, and equal ones in order of first appearance.
  virtual void visit_sizes(const std::function<void(const value& first, std::int64_t size)>& visit) = 0;
};

/// A run's stored lists, for a tool that reads them or makes more. Each of its methods may block.
class list_store : public chunk_source {
public:
  [[nodiscard]] virtual std::unique_ptr<list_builder> new_list() = 0;
  [[nodiscard]] virtual std::unique_ptr<grouping> new_grouping() = 0;
};

}  // namespace mkfan
