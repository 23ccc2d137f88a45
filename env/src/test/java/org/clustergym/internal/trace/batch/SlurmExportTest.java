package org.clustergym.internal.trace.batch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.clustergym.env.Env;
import org.clustergym.testing.Flags;
import org.clustergym.testing.LogFolder;
import org.clustergym.testing.SlurmFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The files beside a Slurm log, and what they mean for its jobs. */
class SlurmExportTest {
  private static final String NODE = "NodeName=n1 CPUTot=4 RealMemory=8000 Partitions=p~";
  private static final String FOUR = "cpu=4,node=1";

  @TempDir Path folder;

  private SlurmFolder site(String nodes) {
    return new SlurmFolder(folder).write("nodes.txt", nodes);
  }

  private static String gpuNode(String name, String gres) {
    return "NodeName=%s CPUTot=8 RealMemory=8000 Partitions=p Gres=%s~".formatted(name, gres);
  }

  @Test
  void aJobKeepsToItsModelOfGpuUnlessItAskedForAny() {
    SlurmFolder site = site(gpuNode("a", "gpu:A40:1(S:0)") + gpuNode("b", "gpu:l4:2"));
    String taken = "cpu=1,gres/gpu:a40=1,gres/gpu=1,node=1";
    site.job(0, 100, taken).job(0, 100, taken).job(0, 100, taken, "asked=cpu=1,gres/gpu=1,node=1");
    assertThat(site.waits()).containsExactly(0, 100, 0);
    assertThat(site.with(Flags.ignore("gpu")).waits()).containsExactly(0, 0, 0);
  }

  @Test
  void theSlicesOfOneNodeAreNotPooled() {
    SlurmFolder site = site(gpuNode("a", "gpu:3g.40gb:1,gpu:1g.10gb:4"));
    String large = "cpu=1,gres/gpu:3g.40gb=1,gres/gpu=1,node=1";
    site.job(0, 100, large).job(0, 100, large).job(0, 100, "cpu=1,gres/gpu:1g.10gb=4,node=1");
    assertThat(site.waits()).containsExactly(0, 100, 0);
  }

  @Test
  void gpusThatDoNotDivideEvenlyFillNodeAfterNode() {
    assertThat(
            site(gpuNode("a", "gpu:4") + gpuNode("b", "gpu:4"))
                .job(0, 100, "cpu=2,gres/gpu=5,node=2")
                .job(1, 100, "cpu=1,gres/gpu=3,node=1")
                .job(2, 100, "cpu=1,gres/gpu=1,node=1")
                .waits())
        .containsExactly(0, 0, 98);
  }

  @Test
  void aJobMayFillUnequalNodes() {
    assertThat(
            site(NODE + "NodeName=n2 CPUTot=20 RealMemory=90000 Partitions=p")
                .job(0, 100, "cpu=24,mem=98000M,node=2")
                .job(1, 100, "cpu=1,node=1")
                .waits())
        .containsExactly(0, 99);
  }

  @Test
  void whatTheSystemKeepsIsNotForJobsButForAnExclusiveOne() {
    assertThat(
            site("NodeName=n1 CPUTot=6 CPUEfctv=4 RealMemory=8000~ MemSpecLimit=1000")
                .job(0, 100, "cpu=1,mem=4000M,node=1")
                .job(0, 100, "cpu=1,mem=4000M,node=1", "start=@100")
                .job(0, 100, "cpu=6,mem=8000M,node=1", "start=@200")
                .waits())
        .containsExactly(0, 100, 200);
  }

  @Test
  void memoryCountsUnlessTheConfigurationOrTheLogShowsOtherwise() {
    SlurmFolder site =
        site(NODE).job(0, 100, "cpu=1,mem=5000M,node=1").job(0, 100, "cpu=1,mem=5000M,node=1");
    assertThat(site.report().irregular()).containsKey("memory_not_scheduled");
    assertThat(site.waits()).containsExactly(0, 0);
    assertThat(site.write("config.txt", "SelectTypeParameters = CR_CORE_MEMORY").waits())
        .containsExactly(0, 100);
  }

  @Test
  void aJobOfAPartitionWithNoListedNodeIsLeftOutAndNamed() {
    SlurmFolder site = site(NODE).job(0, 100, FOUR, "partition=hidden").job(1, 100, FOUR);
    assertThat(site.report().irregular()).containsEntry("partition_has_no_listed_node", 1L);
    assertThat(site.waits()).containsExactly(0);
    assertThat(site.source().unmodelled())
        .anyMatch(gap -> gap.contains("hidden") && gap.contains("sinfo --all"));
    assertThat(site.write("partition.txt", "PartitionName=hidden~ Nodes=n1").waits())
        .containsExactly(0, 99);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '>',
      value = {
        "NodeName=n1 CPUTot=4 RealMemory=9~NodeName=n2 CPUTot=4 RealMemory=9 State=IDLE+DRAIN~ Reason=fan State=ok [root@2020-01-01T00:00:00]>100",
        "NodeName=n1 CPUTot=4 RealMemory=9~NodeName=n2 CPUTot=4 RealMemory=9 State=IDLE+POWERED_DOWN>0",
        "{'nodes': [{'name': 'n1', 'cpus': 4, 'real_memory': 9}, {'name': 'n2', 'cpus': 4, 'real_memory': 9, 'state': ['DOWN'], 'reason_changed_at': {'set': true, 'number': 1600000000}}]}>100",
        "{'sinfo': [{'nodes': {'nodes': ['n1', 'n2']}, 'cpus': {'minimum': 4, 'maximum': 4}, 'memory': {'minimum': 9, 'maximum': 9}, 'partition': {'name': 'p'}}]}>0"
      },
      quoteCharacter = '`')
  void aNodeIsDownSinceItsReasonWasSet(String nodes, int wait) {
    assertThat(site(nodes.replace('\'', '"')).job(0, 100, FOUR).job(0, 100, FOUR).waits())
        .containsExactly(0, wait);
  }

  @Test
  void theDatesOfOutagesNeedTheZoneWhereTheExportIsNotInUtc() {
    SlurmFolder site =
        site(NODE)
            .write("config.txt", "Configuration data as of 2023-11-14T23:07:00~ClusterName = c")
            .write(
                "reservation.txt",
                "ReservationName=r StartTime=2023-11-14T23:00:00 EndTime=2023-11-14T23:05:00~ Nodes=ALL Flags=MAINT")
            .job(0, 100, FOUR, "start=@300");
    assertThatThrownBy(site::report).hasMessageContainingAll("reservation.txt:1", "--time-zone");
    assertThat(site.with(Flags.zone("Europe/Paris", null)).waits()).containsExactly(300);
  }

  @Test
  void whatTheExportLacksOrTheReplayDoesIsNamed() {
    SlurmFolder site = site(NODE).job(0, 100, FOUR, "account=lab");
    assertThat(site.source().unmodelled())
        .singleElement()
        .asString()
        .contains("config.txt, qos.txt");
    site.write("config.txt", "AccountingStorageEnforce = associations,limits~PreemptMode = OFF")
        .write("qos.txt", "Name|MaxJobsPU|GrpTRESMins~normal|3|")
        .write("assoc.txt", "Account|User~root|~lab|~lab|ann")
        .job(0, 100, FOUR, "account=lab", "reason=QOSMaxJobsPerUserLimit");
    assertThat(site.source().unmodelled()).isEmpty();
    site.write("qos.txt", "Name|MaxJobsPU|GrpTRESMins~normal||cpu=100")
        .write("partition.txt", "PartitionName=p OverSubscribe=FORCE:4")
        .job(0, 100, FOUR, "reason=Licenses", "state=PREEMPTED")
        .job(0, 100, FOUR, "reason=ReqNodeNotAvail")
        .job(0, 0, "", "state=PENDING");
    assertThat(String.join("\n", site.source().unmodelled()))
        .contains(
            "GrpTRESMins; OverSubscribe=FORCE:4 in p",
            "Licenses (1). That is not modelled",
            "QOSMaxJobsPerUserLimit (1). The export has no such limit",
            "ReqNodeNotAvail (1). event.txt",
            "stopped 1 job",
            "ReqTRES");
  }

  @Test
  void squeueGivesTheSizeOfAPendingJobThatTheLogDoesNot() {
    assertThat(
            site(NODE)
                .write("squeue.txt", "JOBID|NODES|CPUS~2|1|3")
                .job(0, 100, "cpu=2,node=1")
                .job(10, 0, "", "state=PENDING", "minutes=5")
                .waits())
        .containsExactly(0, 90);
  }

  @Test
  void theConfigurationMayBeSlurmConfAndInheritedLimitsAreNotRepeated() {
    assertThat(
            site(NODE)
                .write(
                    "slurm.conf",
                    "# PriorityWeightAge=1~prioritymaxage=2-12 # long~PartitionName=DEFAULT MaxTime=90~PartitionName=p \\~ PriorityTier=3")
                .write("assoc.txt", "Account|User|MaxJobs~lab||2~lab|ann|2~lab|bob|5")
                .job(0, 100, FOUR)
                .source()
                .ownSettings())
        .containsAllEntriesOf(
            Map.of(
                "PriorityWeightAge", "0",
                "PriorityMaxAge", "2-12:00:00",
                "partition.p.MaxTime", "01:30:00",
                "partition.p.PriorityTier", "3",
                "account.lab.MaxJobs", "2",
                "user.bob@lab.MaxJobs", "5"))
        .doesNotContainKey("user.ann@lab.MaxJobs");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '>',
      value = {
        "qos.txt>Name   Priority~------ --------~normal 0>qos.txt:1>-P",
        "qos.txt>Name|MaxTRESPU|MaxWall~normal|cpu=3>qos.txt:2>cut short",
        "qos.txt>Name|MaxTRESPU~normal|cpu=lots>qos.txt:2>MaxTRESPU",
        "config.txt>ClusterName = c~PriorityMaxAge = soon>config.txt:2>PriorityMaxAge",
        "assoc.txt>Account|ParentName|User~a|b|~b|a|>assoc.txt:2>circle",
        "event.txt>NodeName|TimeStart|TimeEnd|State~n1|Ystday|Unknown|DOWN>event.txt:2>Ystday",
        "qos.txt>Name|Comment~café|x>qos.txt:2>--encoding",
        "nodes.txt>NODELIST|CPUS|MEMORY~né|4|9>nodes.txt:2>--encoding",
        "nodes.txt>NodeName=n CPUTot=4 RealMemory=9 Reason=é~Partitions=é>nodes.txt:2>--encoding"
      })
  void aFileInDoubtIsRefused(String name, String text, String place, String cause)
      throws IOException {
    SlurmFolder site = site(NODE).job(0, 100, FOUR);
    Files.writeString(folder.resolve(name), text.replace('~', '\n'), ISO_8859_1);
    assertThatThrownBy(site::report).hasMessageContainingAll(place, cause);
  }

  private List<Double> recordedWaits(String jobs) {
    Env env =
        new LogFolder(folder)
            .write("machines.csv", "id,cpu\nn,4\n")
            .write("jobs.txt", jobs.replace('~', '\n'))
            .newEnv("sacct", "Batch-v0");
    LogFolder.firstFit(env);
    List<Double> waits = new ArrayList<>();
    env.accounts().forEachWork(work -> waits.add(work.recordedWaitSeconds()));
    return waits;
  }

  @ParameterizedTest
  @CsvSource({"21.08.8-2,75", "22.05.7,75", "22.05.10,0"})
  void someReleasesWriteTheEligibleTimeAsTheStart(String release, double wait) {
    assertThat(
            recordedWaits(
                """
                {"meta": {"Slurm": {"release": "%s"}}, "jobs": [{"job_id": 1,
                 "time": {"submission": 100, "eligible": 110, "start": 110, "end": 200, "elapsed": 10, "suspended": 5},
                 "tres": {"allocated": [{"type": "cpu", "count": 1}]}}]}"""
                    .formatted(release)))
        .containsExactly(wait);
  }

  @Test
  void aColumnMayComeTwiceIfBothAgree() {
    String header = "JobID|Submit|Start|Elapsed|NCPUS|Start~";
    assertThat(recordedWaits(header + "1|5|7|00:10|1|7")).containsExactly(2.0);
    assertThatThrownBy(() -> recordedWaits(header + "1|5|7|00:10|1|8"))
        .hasMessageContainingAll("jobs.txt:2", "Start twice");
  }

  @Test
  void columnsThatAreNotReadShowWhereTheBarsOfACommandBelong() {
    assertThat(
            recordedWaits(
                "JobID|Submit|Start|Elapsed|NCPUS|SubmitLine|Suspended|Comment|User|WorkDir~"
                    + "1|1700000000|1700000003|00:10|1|du | sort|00:00:00||ann|/tmp"))
        .containsExactly(3.0);
  }

  @Test
  void anSwfStatusMayBeBelowMinusOne() {
    assertThat(
            new LogFolder(folder)
                .write("log.swf", "; MaxProcs: 2\n1 0 0 9 2 -1 -1 2 9 -1 -7 1 1 -1 1 -1 -1 -1\n")
                .importAs("swf", "status")
                .tables())
        .containsEntry("tasks", 1L);
  }
}
