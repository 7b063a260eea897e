"""Workers, supervisors and servers come and go, and the result stays the same."""
import signal

import harness
import jobs
from harness import ids, wait_for


class Membership(jobs.ClusterJob):
    def busy_cluster(self, name="map_call", lease=3, flags=()):
        """Returns with w0 supervising, and both workers' four slots in the middle of a call."""
        cluster = self.use_cluster(1, slots=4, lease=lease)
        self.model.hold_after(20)
        self.submit(name, *(flags or self.write_items(50)))
        self.model.wait_until_held(4)
        cluster.add_workers(1, slots=4, lease=lease)
        self.model.wait_until_held(8)
        return cluster

    def test_a_run_waits_for_a_worker_and_says_so(self):
        cluster = self.use_cluster(0)
        process = self.start("run", "map.mkl", *self.write_items(5))
        process.wait_for_output("(?i)waiting for a worker|no worker")
        cluster.add_workers(1)
        self.assertEqual(process.wait().json["result"], ids(5))

    def test_a_run_that_no_worker_has_seen_can_be_paused(self):
        cluster = self.use_cluster(0)
        self.submit("map", *self.write_items(5))
        self.mkfan("pause", "job")
        cluster.add_workers(1)
        self.assertEqual((self.result(exits=3)["status"], self.model.requests), ("suspended", 0))
        self.assertEqual(self.mkfan("resume", "job").json["result"], ids(5))

    def test_a_draining_supervisor_hands_over_without_waiting_for_its_lease(self):
        cluster = self.busy_cluster(lease=3600)
        cluster.workers["w0"].signal(signal.SIGTERM)
        wait_for(lambda: cluster.supervisor_of("job") == "w1", "the hand-over")
        self.assertTrue(cluster.workers["w0"].running)
        self.model.release()
        cluster.workers["w0"].wait()
        self.assertEqual((self.result()["result"], self.model.count()), (jobs.polished(50), 100))

    def test_every_worker_drains_and_a_later_one_goes_on(self):
        cluster = self.busy_cluster(lease=3600)
        for worker in cluster.workers.values():
            worker.signal(signal.SIGTERM)
            worker.wait_for_output("draining")
        self.model.release()
        for worker in cluster.workers.values():
            worker.wait()
        cluster.add_workers(1)
        self.assertEqual((self.result()["result"], self.model.count()), (jobs.polished(50), 100))

    def assert_survives(self, victim, number):
        """The run must end while the victim is still away."""
        flags = self.write_groups(5, 10)
        cluster = self.busy_cluster("deep", flags=flags)
        cluster.workers[victim].signal(number)
        self.model.release()
        done = self.result()
        self.assertLessEqual(self.model.bought_twice(), 8)
        cluster.workers[victim].signal(signal.SIGCONT)
        unbroken = self.mkfan("run", "deep.mkl", *flags, env={"MKFAN_NATS_URL": ""}).json
        self.assertEqual((done["result"], done["trace"]), (unbroken["result"], unbroken["trace"]))
        if number == signal.SIGSTOP:
            wait_for(lambda: cluster.roster().get(victim, {}).get("runs") == [], "the victim to come back")
        self.assertEqual(self.result(), done)
        self.assert_key_is_nowhere()

    def test_a_killed_worker(self):
        self.assert_survives("w1", signal.SIGKILL)

    def test_a_frozen_worker(self):
        self.assert_survives("w1", signal.SIGSTOP)

    def test_a_killed_supervisor(self):
        self.assert_survives("w0", signal.SIGKILL)

    def test_a_frozen_supervisor(self):
        self.assert_survives("w0", signal.SIGSTOP)

    def test_a_cap_holds_through_a_takeover(self):
        cluster = self.use_cluster(2, slots=4)
        self.model.hold_after(5)
        self.submit("map", *self.write_items(100), "--max-tokens", 600)
        self.model.wait_until_held()
        cluster.workers[cluster.supervisor_of("job")].kill()
        self.model.release()
        self.assertEqual(self.result(exits=1)["error"], "cost-exhausted")
        self.assertLessEqual(self.model.count(), 41)
        self.assertEqual(self.mkfan("resume", "job", "--max-tokens", 10**7).json["result"], ids(100))

    def test_replies_that_land_while_nats_is_down_are_kept(self):
        cluster = self.busy_cluster(lease=60)
        follower = self.start("result", "job", "--wait")
        cluster.roster()
        cluster.server.kill()
        self.model.release()
        cluster.start_server()
        self.assertEqual((self.result()["result"], self.model.count()), (jobs.polished(50), 100))
        follower.wait(None)


class Crowd(jobs.ClusterJob):
    """More workers than may coordinate."""

    def test_all_are_listed_and_the_last_one_finishes_the_run(self):
        cluster = self.use_cluster(11, slots=1, lease=3600)
        self.model.hold_after(0)
        self.submit("map", *self.write_items(30))
        self.model.wait_until_held(11)
        wait_for(lambda: [worker["busy"] for worker in cluster.roster().values()] == [1] * 11, "eleven busy workers")
        owner = cluster.supervisor_of("job")
        leaving = [owner, *(name for name in cluster.workers if name != owner)][:-1]
        for name in leaving:
            cluster.workers[name].signal(signal.SIGTERM)
        wait_for(lambda: cluster.supervisor_of("job") not in leaving, "the hand-over")
        self.model.release()
        self.assertEqual((self.result()["result"], self.model.count()), (ids(30), 30))


class Replicated(jobs.ClusterJob):
    def test_two_claimants_race_and_the_leader_is_killed(self):
        cluster = harness.ReplicatedCluster(self)
        self.env["MKFAN_NATS_URL"] = cluster.url
        cluster.add_workers(3, slots=4)
        self.model.hold_after(30)
        self.submit("map_call", *self.write_items(100), "--replicas", 3)
        self.model.wait_until_held(12)
        first = cluster.supervisor_of("job")
        cluster.workers[first].kill()
        self.model.hold_after(100)
        wait_for(lambda: self.model.count() == 100, "a new supervisor")
        wait_for(lambda: sum("job" in worker["runs"] for worker in cluster.roster().values()) == 1, "one supervisor")
        cluster.servers[cluster.leader_of("job")].kill()
        self.model.release()
        self.assertEqual(self.result()["result"], jobs.polished(100))
        self.assertLessEqual(self.model.bought_twice(), 24)
