#include "wire/journal/control.hpp"

#include <gtest/gtest.h>

namespace mkfan {
namespace {

pb::Stop stop_of(pb::RunStatus status, const std::string& error) {
  pb::Stop stop;
  stop.set_status(status);
  stop.set_error(error);
  return stop;
}

bool takes(const pb::Stop& asked, const pb::Stop& standing, bool has_ended, recorded_by writer) {
  pb::Control control;
  *control.mutable_stop() = asked;
  pb::Head head;
  *head.mutable_stop() = standing;
  head.set_ended(has_ended);
  return !control_records(control, head, writer).empty();
}

class Control : public testing::Test {
protected:
  const pb::Stop pause = stop_of(pb::SUSPENDED, "paused");
  const pb::Stop cap = stop_of(pb::HALT, "cost-exhausted");
  const pb::Stop cancel = stop_of(pb::HALT, cancelled_error);
};

TEST_F(Control, OnlyACancelReplacesAStopThatIsDraining) {
  EXPECT_TRUE(takes(cancel, pause, false, recorded_by::owner));
  EXPECT_TRUE(takes(cancel, cap, false, recorded_by::owner));
  EXPECT_FALSE(takes(pause, cap, false, recorded_by::owner));
}

TEST_F(Control, NothingReplacesACancel) {
  for (const recorded_by writer : {recorded_by::owner, recorded_by::client, recorded_by::heir}) {
    EXPECT_FALSE(takes(pause, cancel, true, writer));
    EXPECT_FALSE(takes(cancel, cancel, true, writer));
  }
  EXPECT_FALSE(takes(pause, cancel, false, recorded_by::owner));
}

TEST_F(Control, AHaltIsCancelledOnlyIfTheRunWasLiveWhenAsked) {
  EXPECT_TRUE(takes(cancel, cap, true, recorded_by::heir));
  EXPECT_FALSE(takes(cancel, cap, true, recorded_by::client));
  EXPECT_TRUE(takes(cancel, pause, true, recorded_by::client));
}

TEST_F(Control, ARunThatIsDoneStaysDone) {
  pb::Control control;
  *control.mutable_stop() = cancel;
  pb::Head head;
  head.mutable_root();
  head.set_ended(true);
  EXPECT_TRUE(control_records(control, head, recorded_by::heir).empty());
}

}  // namespace
}  // namespace mkfan
