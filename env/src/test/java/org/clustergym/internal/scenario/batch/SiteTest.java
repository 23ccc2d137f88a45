package org.clustergym.internal.scenario.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.clustergym.env.Env;
import org.clustergym.internal.scenario.ReplaySource;
import org.clustergym.testing.LogFolder;
import org.clustergym.testing.SlurmFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each rule of a site, on a log whose waits can be worked out by hand. */
class SiteTest {
  private static final String SITE = "batch.backfill=site";
  private static final String FOUR = "cpu=4,node=1";

  @TempDir Path folder;

  /** Nodes of four CPUs, each given by its partitions. */
  private SlurmFolder nodes(String... partitions) {
    return new SlurmFolder(folder)
        .write(
            "machines.csv",
            "id,cpu,partition~"
                + LogFolder.rows(partitions.length, i -> "n" + i + ",4," + partitions[i]));
  }

  private static String change(String text) {
    return "site.change=" + text;
  }

  @Test
  void eachKindOfLimitHoldsItsOwnJobs() {
    SlurmFolder site =
        nodes("p", "p", "p", "p")
            .write("assoc.txt", "Account|ParentName|User~root||~uni|root|~lab|uni|~art|uni|")
            .job(0, 100, FOUR, "account=lab")
            .job(0, 100, FOUR, "account=lab")
            .job(0, 100, FOUR, "account=lab", "user=bob")
            .job(0, 100, FOUR, "account=art", "user=cy");
    Map.of(
            "qos.normal.MaxTRESPU=cpu=4", List.of(0, 100, 0, 0),
            "qos.normal.MaxJobsPerUser=1", List.of(0, 100, 0, 0),
            "qos.normal.MaxTRESPA=cpu=8", List.of(0, 0, 100, 0),
            "qos.normal.MaxJobsPA=1", List.of(0, 100, 200, 0),
            "qos.normal.GrpTRES=node=2", List.of(0, 0, 100, 100),
            "qos.normal.GrpTRES=billing=24,partition.p.TRESBillingWeights=CPU=2",
                List.of(0, 0, 0, 100),
            "account.uni.GrpJobs=3,account.lab.GrpTRES=cpu=8", List.of(0, 0, 100, 0),
            "account.uni.GrpJobs=1", List.of(0, 100, 200, 300),
            "account.uni.MaxJobs=1", List.of(0, 100, 0, 0),
            "account.lab.GrpJobs=1,qos.normal.GrpJobs=3", List.of(0, 0, 0, 100))
        .forEach(
            (limit, waits) -> assertThat(site.waits(change(limit))).as(limit).isEqualTo(waits));
  }

  @Test
  void aPartitionsQosOverridesTheJobsUnlessThatSaysOtherwise() {
    SlurmFolder site =
        nodes("p", "p", "p")
            .write("partition.txt", "PartitionName=p~   QoS=part Nodes=n[0-2]")
            .write("qos.txt", "Name|Flags|MaxJobsPU~normal||1~part||2")
            .job(0, 100, FOUR)
            .job(0, 100, FOUR)
            .job(0, 100, FOUR);
    for (String backfill : List.of("none", "easy", "conservative", "site")) {
      assertThat(site.waits("batch.backfill=" + backfill, "observation.rule="))
          .containsExactly(0, 0, 100);
    }
    assertThat(site.waits(change("qos.normal.Flags=OverPartQOS"))).containsExactly(0, 100, 200);
    assertThat(site.waits(change("AccountingStorageEnforce=none"))).containsExactly(0, 0, 0);
  }

  @Test
  void aSharedNodeCountsOnceUnderALimitOnNodes() {
    SlurmFolder site = nodes("p", "p").write("qos.txt", "Name|MaxTRESPU~normal|node=1");
    for (int job = 0; job < 3; job++) {
      site.job(0, 100, "cpu=2,node=1");
    }
    assertThat(site.waits()).containsExactly(0, 0, 100);
    assertThatThrownBy(() -> new LogFolder(folder).newEnv("sacct", "Custom-v0"))
        .hasMessageContaining("only Batch-v0 obeys");
  }

  @Test
  void aJobThatALimitForbidsIsRefusedUnlessItRanUnderThatLimit() {
    SlurmFolder site =
        nodes("p", "p")
            .write("qos.txt", "Name|MaxTRESPU~normal|cpu=4")
            .job(0, 100, "cpu=8,node=2")
            .job(0, 200, FOUR, "user=bob");
    assertThat(site.waits()).containsExactly(0, 100);
    assertThat(site.source().unmodelled()).anyMatch(gap -> gap.contains("kept 1 job from running"));
    assertThatThrownBy(() -> site.waits(change("partition.p.MaxTime=3")))
        .hasMessageContainingAll("job 2", "a limit of the site");
    assertThat(site.waits(change("partition.p.MaxTime=3"), "workload.drop_unplaceable=true"))
        .containsExactly(0);
  }

  @Test
  void aBlockedJobHoldsBackOnlyItsOwnNodesAndAHigherTierGoesFirst() {
    SlurmFolder site =
        nodes("p top", "p", "other")
            .job(0, 100, "cpu=2,node=1", "partition=top")
            .job(1, 100, FOUR, "partition=top")
            .job(2, 100, FOUR)
            .job(3, 500, "cpu=2,node=1")
            .job(4, 100, FOUR, "partition=other");
    assertThat(site.waits("batch.backfill=none")).containsExactly(0, 99, 0, 99, 0);
    for (String rule : List.of("site", "")) {
      assertThat(
              site.waits(
                  "batch.backfill=none",
                  "observation.rule=" + rule,
                  change("partition.p.PriorityTier=2")))
          .containsExactly(0, 502, 0, 0, 0);
    }
  }

  @Test
  void eachPartitionHasItsOwnEasyReservation() {
    SlurmFolder site =
        nodes("a", "p")
            .job(0, 9000, FOUR, "partition=a")
            .job(1, 60, FOUR, "partition=a")
            .job(2, 120, "cpu=2,node=1")
            .job(3, 60, FOUR)
            .job(4, 600, "cpu=2,node=1");
    assertThat(site.waits()).containsExactly(0, 8999, 0, 119, 178);
  }

  /** The third job fits beside the first, and ends before the second can start. */
  @Test
  void backfillingHasAnIntervalADepthAWindowAndAResolution() {
    SlurmFolder site =
        nodes("p")
            .job(0, 600, "cpu=2,node=1")
            .job(1, 60, FOUR)
            .job(5, 60, "cpu=1,node=1")
            .job(6, 1200, "cpu=1,node=1");
    assertThat(site.waits(SITE)).containsExactly(0, 599, 25, 654);
    Map.of(
            "SchedulerParameters=bf_interval=10", List.of(0, 599, 5, 654),
            "bf_max_job_test=1", List.of(0, 599, 655, 654),
            "bf_max_job_user=1", List.of(0, 599, 655, 654),
            "bf_max_job_part=1", List.of(0, 599, 655, 654),
            "SchedulerType=sched/builtin", List.of(0, 599, 655, 654),
            "bf_resolution=3600,bf_interval=10", List.of(0, 1209, 5, 4),
            "bf_window=5", List.of(0, 1229, 25, 24))
        .forEach(
            (setting, waits) ->
                assertThat(site.waits(SITE, change(setting))).as(setting).isEqualTo(waits));
  }

  /** Ann's first job uses the node for ten minutes, while three jobs queue behind it. */
  @Test
  void eachFactorOfThePriorityCanDecide() {
    SlurmFolder site =
        nodes("p q")
            .write("qos.txt", "Name|Priority~normal|1~high|5")
            .job(0, 600, FOUR)
            .job(1, 100, "cpu=3,node=1")
            .job(200, 100, FOUR, "qos=high")
            .job(400, 100, "cpu=3,node=1", "user=bob", "partition=q");
    List<Integer> oldestFirst = List.of(0, 599, 500, 400);
    List<Integer> secondFirst = List.of(0, 699, 400, 400);
    List<Integer> lastFirst = List.of(0, 699, 600, 200);
    assertThat(site.waits()).isEqualTo(oldestFirst);
    Map.of(
            "PriorityWeightJobSize=100", secondFirst,
            "PriorityWeightJobSize=100,PriorityFavorSmall=YES", List.of(0, 599, 600, 300),
            "PriorityWeightJobSize=100,PriorityWeightAge=1000,PriorityMaxAge=60", oldestFirst,
            "PriorityWeightJobSize=100,PriorityWeightAge=1000,PriorityMaxAge=1", secondFirst,
            "PriorityWeightTRES=CPU=100", secondFirst,
            "PriorityWeightQOS=10", secondFirst,
            "PriorityWeightPartition=10,partition.q.PriorityJobFactor=2", lastFirst,
            "PriorityWeightAssoc=10,user.bob.Priority=1", lastFirst,
            "PriorityWeightFairshare=10", lastFirst,
            "PriorityWeightFairshare=10,PriorityCalcPeriod=60", oldestFirst)
        .forEach(
            (weights, waits) ->
                assertThat(site.waits(change(weights))).as(weights).isEqualTo(waits));
  }

  @Test
  void usageIsForgottenAtTheHalfLife() {
    SlurmFolder site =
        nodes("p")
            .write("config.txt", "PriorityWeightFairShare = 1000~PriorityCalcPeriod = 00:01:00")
            .job(0, 3000, FOUR)
            .job(3000, 600, FOUR, "user=bob")
            .job(3001, 10, FOUR, "user=bob")
            .job(3002, 10, FOUR);
    assertThat(site.waits(SITE)).containsExactly(0, 0, 599, 608);
    assertThat(site.waits(SITE, change("PriorityDecayHalfLife=5"))).containsExactly(0, 0, 609, 598);
  }

  @Test
  void underBasicPriorityAHeldJobKeepsItsPlace() {
    SlurmFolder site =
        nodes("p")
            .write("slurm.conf", "PriorityType=priority/basic")
            .job(0, 100, FOUR)
            .job(1, 100, FOUR, "eligible=@50")
            .job(2, 100, FOUR);
    assertThat(site.waits(SITE)).containsExactly(0, 198, 50);
  }

  @Test
  void aDrainComesUnannouncedAndAReservationIsKeptFree() {
    SlurmFolder site =
        nodes("p", "q")
            .write("event.txt", "NodeName|TimeStart|TimeEnd|State~n0|@50|@300|DRAIN~n1|@0|@9|IDLE")
            .write("reservation.txt", "Name|TimeStart|TimeEnd|NodeName~class|@100|@400|n1")
            .job(0, 100, "cpu=1,node=1")
            .job(1, 120, "cpu=1,node=1", "partition=q")
            .job(2, 60, "cpu=1,node=1", "partition=q")
            .job(60, 10, "cpu=1,node=1")
            .job(150, 10, FOUR, "partition=q", "reservation=class");
    for (String backfill : List.of("none", "easy", "conservative", "site")) {
      assertThat(site.waits("batch.backfill=" + backfill)).containsExactly(0, 399, 0, 240, 0);
    }
    assertThat(site.waits("cluster.add=p=+1")).containsExactly(0, 399, 0, 0, 0);
  }

  @Test
  void anOutageWithNoEndGivesWayWhenNothingElseIsLeft() {
    SlurmFolder site =
        nodes("p", "p")
            .write("event.txt", "NodeName|TimeStart|TimeEnd|State~n1|@0|Unknown|DOWN*")
            .job(0, 10, "cpu=8,node=2")
            .job(5, 100, FOUR);
    assertThat(site.waits(SITE)).containsExactly(105, 0);
  }

  @Test
  void aJobThatAskedOnlyForTasksTakesThemOnAnyNodes() {
    SlurmFolder site =
        nodes("p", "p")
            .job(0, 100, "cpu=3,node=1")
            .job(1, 10, "cpu=4,node=2", "asked=cpu=4,node=1")
            .job(2, 10, "cpu=2,node=1");
    assertThat(site.waits()).containsExactly(0, 0, 9);
  }

  @Test
  void theSitesSchedulerPutsAJobOnTheFullestNodeThatHoldsIt() {
    SlurmFolder site =
        nodes("p", "p")
            .job(0, 10, FOUR)
            .job(1, 100, "cpu=2,node=1")
            .job(20, 100, "cpu=2,node=1")
            .job(21, 100, FOUR);
    assertThat(site.waits(SITE)).containsExactly(0, 0, 0, 0);
    assertThat(site.waits()).containsExactly(0, 0, 0, 80);
  }

  @Test
  void pendingJobsWaitForTheRunningOnesAndUnderTheirArraysLimit() {
    SlurmFolder site =
        nodes("p", "p")
            .job(0, 200, FOUR, "minutes=10")
            .job(0, 50, "cpu=2,node=1", "state=RUNNING", "start=@950", "minutes=10", "nodes=n0")
            .job(0, 50, "cpu=2,node=1", "state=RUNNING", "start=@950", "minutes=10", "nodes=n1")
            .job(900, 0, FOUR, "state=PENDING", "minutes=1", "id=9_[1-3%2]")
            .job(901, 0, FOUR, "state=PENDING", "eligible=Unknown", "reason=Dependency");
    assertThat(site.report().tables()).containsEntry("pending_jobs", 3L);
    assertThat(site.source().exportMicros()).hasValue((SlurmFolder.EPOCH + 1000) * 1_000_000);
    assertThat(site.waits("site.as_recorded=true")).containsExactly(0, 950, 950, 250, 250, 310);
    assertThat(site.waits("cluster.add=p=+1")).containsExactly(0, 0, 0, 0, 0, 60);
  }

  @Test
  void movedArrivalsKeepTheirOrderAndFollowTheSeed() {
    SlurmFolder site = nodes("p").job(0, 100, FOUR).job(1, 100, FOUR).job(1, 100, FOUR);
    Env env = site.scenario("workload.jitter_s=5").newEnv("all");
    List<Double> gaps = new ArrayList<>();
    for (long seed : new long[] {1, 2, 1}) {
      env.reset(seed);
      LogFolder.firstFit(env);
      List<Double> submits = new ArrayList<>();
      env.accounts().forEachWork(work -> submits.add(work.submitSeconds()));
      assertThat(submits).isSorted().allMatch(seconds -> seconds < 6);
      gaps.add(submits.get(2));
    }
    assertThat(gaps.get(0)).isEqualTo(gaps.get(2)).isNotEqualTo(gaps.get(1));
  }

  @Test
  void aChangeThatIsUnknownOrMakesNoDifferenceIsRefused() {
    ReplaySource site =
        nodes("p")
            .write("config.txt", "PriorityType = priority/basic~PriorityMaxAge = 1-00:00:00")
            .job(0, 100, FOUR)
            .source();
    Map.of(
            "PreemptMode=REQUEUE", "unknown or unmodelled setting 'PreemptMode'",
            "qos.gold.MaxJobsPU=1", "unknown QOS 'gold'",
            "PriorityWeightAge=many", "PriorityWeightAge: expected a whole number",
            "prioritymaxage=1440", "the site has that already",
            "PriorityWeightAge=5", "Add PriorityType=priority/multifactor",
            "qos.normal.MaxTRESPU=cpu=4", "Add AccountingStorageEnforce=limits",
            "bf_window=10", "batch.backfill=site",
            "PriorityFlags=DEPTH_OBLIVIOUS", "not modelled",
            "AccountingStorageEnforce=limits,qos.normal.GrpTRES=cpu=8,gres/fpga=1", "gres/fpga",
            "PriorityWeightAge", "not KEY=VALUE")
        .forEach(
            (text, cause) ->
                assertThatThrownBy(() -> site.settingsForChange(text)).hasMessageContaining(cause));
  }

  @Test
  void aChangeKeepsTheLimitsOnOtherResourcesAndShowsInTheSettings() {
    SlurmFolder site =
        nodes("p").write("qos.txt", "Name|MaxTRESPU~normal|cpu=8,node=2").job(0, 100, FOUR);
    assertThat(site.source(change("qos.normal.MaxTRESPU=cpu=48")).ownSettings())
        .containsEntry("qos.normal.MaxTRESPU", "cpu=48,node=2");
    assertThat(site.source(change("qos.normal.MaxTRESPU=cpu=-1")).ownSettings())
        .containsEntry("qos.normal.MaxTRESPU", "node=2");
  }
}
