package org.clustergym.internal.trace.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.QueueCapacityVector;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.conf.QueueCapacityConfigParser;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.clustergym.InputException;
import org.clustergym.env.Env;
import org.clustergym.internal.io.JsonObject;
import org.clustergym.internal.io.Text;
import org.clustergym.internal.io.Xml;
import org.clustergym.internal.util.Rng;
import org.clustergym.testing.LogFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HadoopFilesTest {
  private static final ResourceTypes GPUS = ResourceTypes.DEFAULT.with(List.of("yarn.io/gpu"));

  @TempDir Path folder;

  private static Text configuration(String... settings) {
    return new Text(
        "site.xml",
        Arrays.stream(settings)
            .map(
                setting ->
                    "<property><name>"
                        + setting.replaceFirst("=", "</name><value>")
                        + "</value></property>")
            .collect(Collectors.joining("\n", "<configuration>\n", "\n</configuration>")));
  }

  private static ResourceTypes types(Text file) {
    return new ClusterFiles(List.of(file), Optional.empty()).types();
  }

  private static SchedulerFile capacity(String... settings) {
    return scheduler(
        configuration(
            Stream.of(settings)
                .map(setting -> "yarn.scheduler.capacity." + setting)
                .toArray(String[]::new)),
        ResourceTypes.DEFAULT);
  }

  private static SchedulerFile fair(String xml) {
    return scheduler(
        new Text("fair.xml", "<allocations>" + xml + "</allocations>"), ResourceTypes.DEFAULT);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "10|2w|1w|100 600 300|100 600 300",
        "[memory=200,vcores=100]|50|1w|200 400 400|100 450 450",
        "[memory=50%,vcores=2w]|[memory=1w,vcores=6w]|[memory=200,vcores=20%]|400 400 200|200 600 200",
        "[memory=1000,vcores=10]|[memory=3000,vcores=30]|1w|250 750 0|10 30 960"
      })
  void amountsComeFirstThenPercentagesThenWeights(
      String a, String b, String c, String memory, String vcores) {
    List<QueueSpec> queues =
        capacity(
                "root.queues=a,b,c",
                "root.a.capacity=" + a,
                "root.b.capacity=" + b,
                "root.c.capacity=" + c)
            .root()
            .children();
    assertThat(
            Stream.of(0, 1)
                .map(
                    resource ->
                        Arrays.stream(Capacity.divide(queues, resource, 1000, 1000, new double[3]))
                            .mapToObj(amount -> "" + Capacity.whole(amount))
                            .collect(Collectors.joining(" "))))
        .containsExactly(memory, vcores);
  }

  @Test
  void capacityVectorsReadAsInHadoop() {
    // Left alone, Hadoop would look for its own configuration files.
    ResourceUtils.initializeResourcesFromResourceInformationMap(
        Map.of("memory-mb", ResourceInformation.MEMORY_MB, "vcores", ResourceInformation.VCORES));
    for (String text :
        List.of(
            "12.5",
            "3w",
            "[memory=50%,vcores=2w]",
            "[memory=4Gi, vcores=25%]",
            "[memory-mb=1w,vcores=6]")) {
      QueueCapacityVector theirs = new QueueCapacityConfigParser().parse(text, "root.a");
      List<Capacity.Share> ours = Capacity.parse(text, ResourceTypes.DEFAULT);
      for (int i = 0; i < 2; i++) {
        QueueCapacityVector.QueueCapacityVectorEntry entry =
            theirs.getResource(ResourceTypes.DEFAULT.names().get(i));
        Capacity.Mode mode =
            switch (entry.getVectorResourceType()) {
              case ABSOLUTE -> Capacity.Mode.AMOUNT;
              case PERCENTAGE -> Capacity.Mode.PERCENT;
              case WEIGHT -> Capacity.Mode.WEIGHT;
            };
        assertThat(ours.get(i))
            .as(text)
            .isEqualTo(new Capacity.Share(mode, entry.getResourceValue()));
      }
    }
  }

  @Test
  void aCapacityParentMakesQueuesFromItsTemplate() {
    SchedulerFile file =
        capacity(
            "root.queues=a,b",
            "root.a.capacity=1w",
            "root.b.capacity=1w",
            "root.a.auto-queue-creation-v2.enabled=true",
            "root.a.auto-queue-creation-v2.leaf-template.max-parallel-apps=3",
            "root.b.auto-create-child-queue.enabled=true",
            "root.b.leaf-queue-template.maximum-capacity=[memory=50%]");
    file.place("a.x", "u");
    file.place("root.b.y", "u");
    List<QueueSpec> leaves = file.root().leaves();
    assertThat(leaves).extracting(QueueSpec::path).containsExactly("root.a.x", "root.b.y");
    assertThat(leaves.get(0).maxRunning()).isEqualTo(3);
    assertThat(leaves)
        .extracting(leaf -> leaf.capacity().orElseThrow().users().factor())
        .containsExactly(-1.0, 1.0);
    assertThat(leaves.get(1).maximum().of(0, 1000)).isEqualTo(500);
  }

  @Test
  void anEmptyFairParentBoundsTheQueuesMadeInIt() {
    SchedulerFile file =
        fair("<queue name='p' type='parent'><maxChildResources>25%</maxChildResources></queue>");
    assertThat(file.place("p.x", "u")).isEqualTo("root.p.x");
    assertThat(file.root().leaves().get(0).maximum().of(0, 1000)).isEqualTo(250);
    assertThatThrownBy(() -> file.place("p", "u")).hasMessageContaining("is a parent");
  }

  @ParameterizedTest
  @CsvSource({
    ",default,root.jo_dot_e",
    ",other,root.other",
    "<rule name='specified' create='false'/><rule name='default' queue='a'/>,other,root.a",
    "<rule name='specified' create='false'/><rule name='user'/>,a,root.a",
    "<rule name='nestedUserQueue'><rule name='default' queue='p'/></rule>,a,root.p.jo_dot_e"
  })
  void placementRulesChooseTheQueue(String rules, String queue, String path) {
    String policy =
        rules == null ? "" : "<queuePlacementPolicy>" + rules + "</queuePlacementPolicy>";
    assertThat(
            fair("<queue name='a'/><queue name='p' type='parent'/>" + policy).place(queue, "jo.e"))
        .isEqualTo(path);
  }

  @Test
  void eachSchedulerRoundsRequestsInItsOwnWay() {
    List<Text> site = List.of(configuration("yarn.scheduler.minimum-allocation-mb=512"));
    assertThat(
            Stream.of("<allocations/>", "<configuration/>")
                .map(
                    xml ->
                        new ClusterFiles(site, Optional.of(new Text("s", xml)))
                            .types()
                            .all()
                            .get(0)
                            .normalise(1500)))
        .containsExactly(2048L, 1536L);
  }

  @Test
  void aSpecsLastBucketNeedsNoWeightAndItsTasksRunForMilliseconds() {
    LoadSpec spec =
        new LoadSpec(
            new Text(
                "spec",
                """
        {"num_nodes": 1, "num_jobs": 50, "workloads": [{"job_classes": [{"mtasks_avg": 1, "mtime_avg": 7000}],
          "time_distribution": [{"time": 30, "weight": 1}, {"time": 60, "jobs": 0}]}]}"""));
    assertThat(spec.generate(new Rng(1), 1, rng -> List.of()))
        .hasSize(50)
        .allSatisfy(
            job -> {
              assertThat(job.submitMicros()).isBetween(30_000_000L, 59_999_999L);
              assertThat(job.groups().get(1).containers().get(0).durationMicros())
                  .isEqualTo(7_000_000);
            });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "2048 mb, 3 vcores|2048 3 -1",
        "3vcores,2048MB|2048 3 -1",
        "2048 mb 3 vcores|2048 3 -1",
        "2048\u00a0mb, 3 vcores|2048 3 -1",
        "2 gb, 3 vcores|2048 3 -1",
        "vcores=3, memory-mb=2Gi, yarn.io/gpu=1|2048 3 1",
        "[memory=2048,vcores=3]|2048 3 -1",
        "25%|250 250 250",
        "10% cpu, 50.0% memory|500 100 -1",
        "yarn.io/gpu=50%|-1 -1 500"
      })
  void limitsReadInEachOfHadoopsSpellings(String text, String expected) {
    Limit limit = Limit.parse(text, GPUS, -1);
    assertThat(limit.of(0, 1000) + " " + limit.of(1, 1000) + " " + limit.of(2, 1000))
        .isEqualTo(expected);
  }

  @Test
  void resourceTypesHaveUnitsAndAllocations() {
    ResourceTypes types =
        types(
            configuration(
                "yarn.resource-types=yarn.io/fpga, disk",
                "yarn.resource-types.disk.units=M",
                "yarn.resource-types.disk.maximum-allocation=2G",
                "yarn.resource-types.disk.increment-allocation=250",
                "yarn.scheduler.minimum-allocation-mb=512"));
    assertThat(types.names()).containsExactly("memory-mb", "vcores", "yarn.io/fpga", "disk");
    long[] asked = types.amounts(Map.of("memory", "600", "disk", "1Gi"), new long[4]);
    assertThat(asked).containsExactly(600, 0, 0, 1073);
    assertThat(Calculator.DOMINANT.normalise(asked, types)).containsExactly(1024, 1, 0, 1250);
    assertThat(types.all().get(3).maximum()).isEqualTo(2000);
  }

  @Test
  void capacitiesNestAndTheirMaximaMultiply() {
    String[] settings =
        Stream.of(
                "root.queues=a,b",
                "root.a.capacity=70",
                "root.b.capacity=30",
                "root.b.maximum-capacity=50",
                "root.b.queues=c",
                "root.b.c.capacity=100",
                "root.b.c.maximum-capacity=40",
                "root.b.c.ordering-policy=fair",
                "root.a.user-limit-factor=2")
            .map(setting -> "yarn.scheduler.capacity." + setting)
            .toArray(String[]::new);
    SchedulerFile file = scheduler(configuration(settings), GPUS);
    QueueSpec leaf = file.root().leaves().get(1);
    assertThat(file.place("c", "u")).isEqualTo(leaf.path()).isEqualTo("root.b.c");
    assertThat(leaf.maximum().of(0, 1000)).isEqualTo(200);
    assertThat(leaf.ordering()).isEqualTo(QueueSpec.Ordering.FAIR);
    assertThat(file.calculator()).isEqualTo(Calculator.MEMORY);
    assertThatThrownBy(() -> file.place("d", "u"))
        .hasMessageContainingAll("site.xml", "'d'", "root.a");
    settings[1] = settings[1].replace("70", "60");
    assertThatThrownBy(() -> scheduler(configuration(settings), GPUS))
        .hasMessageContainingAll("site.xml:2", "add up to 90");
  }

  @Test
  void theFairSchedulerMakesQueuesThatApplicationsName() {
    Text text =
        new Text(
            "fair.xml",
            "\n<?xml version='1.0'?><allocations><queue name='root'><pool name='a'><aclSubmitApps/></pool></queue></allocations>");
    SchedulerFile file = scheduler(text, GPUS);
    Stream.of("a", "users.x", "root.users.y").forEach(queue -> file.place(queue, "u"));
    assertThat(file.root().leaves())
        .extracting(QueueSpec::path)
        .containsExactly("root.a", "root.users.x", "root.users.y");
    assertThatThrownBy(() -> file.place("users", "u")).hasMessageContaining("leaf queue");
  }

  @Test
  void anExternalEntityIsNotRead() {
    new LogFolder(folder).write("weight.txt", "7");
    String xml =
        "<!DOCTYPE allocations [<!ENTITY w SYSTEM '"
            + folder.resolve("weight.txt").toUri()
            + "'>]>\n<allocations><queue name='a'><weight>&w;</weight></queue></allocations>";
    assertThatThrownBy(() -> scheduler(new Text("fair.xml", xml), GPUS))
        .hasMessageContainingAll("fair.xml:2", "entities are not read");
  }

  @Test
  void deepNestingIsRefused() {
    assertThatThrownBy(() -> Xml.parse(new Text("deep.xml", "<a>".repeat(100_000))))
        .hasMessageContainingAll("deep.xml:1", "Depth limit (64)");
    assertThatThrownBy(() -> JsonObject.all(new Text("deep.json", "{\"a\":".repeat(100_000))))
        .hasMessageContainingAll("deep.json:1", "nesting");
  }

  @Test
  void aSpecsSamplesHaveTheMeanAndDeviationThatItGives() {
    Sample sample =
        Sample.of(
            JsonObject.all(new Text("spec", "{\"time\": {\"val\": 50, \"std\": 20}}")).get(0),
            "time");
    Rng rng = new Rng(1);
    double[] draws = DoubleStream.generate(() -> sample.draw(rng)).limit(40_000).toArray();
    assertThat(Arrays.stream(draws).average().orElseThrow()).isCloseTo(50, withinPercentage(1));
    assertThat(Arrays.stream(draws).map(draw -> (draw - 50) * (draw - 50)).average().orElseThrow())
        .isCloseTo(400, withinPercentage(5));
  }

  @Test
  void aRumenTaskIsItsSuccessfulAttempt() {
    LogFolder files =
        new LogFolder(folder)
            .write(
                "trace.json",
                """
            {"jobID": "j", "submitTime": 1400000000000, "queue": null, "jobProperties": {"mapreduce.map.memory.mb": "1500"},
             "mapTasks": [
              {"preferredLocations": [{"layers": ["r", "a"]}], "attempts": [
                {"startTime": 1400000001000, "finishTime": 1400000008000, "result": "SUCCESS", "hostName": "/r/b"},
                {"startTime": 1400000005000, "finishTime": 1400000008000, "result": "KILLED"}]},
              {"attempts": [{"startTime": 1400000001000, "finishTime": -1}]},
              {"attempts": [{"startTime": 1400000009000, "finishTime": 1400000001000}]}]}""");
    assertThat(files.importAs("yarn-rumen", "rumen").skipped())
        .isEqualTo(Map.of("task_with_no_whole_attempt", 2L));
    Env env = files.newEnv("yarn-rumen", "YarnQueues-v0", "faults.per_node_hour=0");
    env.step(0);
    assertThat(env.observation().request(0)).isEqualTo(2048);
    assertThat(LogFolder.firstFit(env).score()).isEqualTo(8);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "{'job.start.ms': 0, 'job.tasks': [{'container.start.ms': 9, 'container.end.ms': 3}]}|ends before it starts",
        "{'job.start.ms': 0, 'job.tasks': [{'container.start.ms': 9}]}|container.end.ms is missing",
        "{'job.start.ms': -4, 'job.tasks': []}|job.start.ms",
        "{'job.start.ms': '', 'job.tasks': []}|job.start.ms is missing",
        "{'job.start.ms': 0, 'job.id': 'a', 'job.tasks': []}|listed twice",
        "{'job.start.ms': 0, 'job.tasks': [{'duration.ms': 1, 'container.vcores': ''}]}|container.vcores",
        "{'job.start.ms': 0, 'job.count': 4000, 'job.tasks': [{'duration.ms': 1, 'count': 4000}]}|over 5000000 containers",
        "{'job.start.ms': 0, 'job.tasks': [{'durat|cut short"
      })
  void aBadSlsJobIsRefusedWithItsLine(String job, String cause) {
    LogFolder files =
        new LogFolder(folder)
            .write(
                "jobs.json",
                ("{'job.start.ms': 0, 'job.id': 'a', 'job.tasks': []}\n" + job).replace('\'', '"'));
    assertThatThrownBy(() -> files.importAs("yarn-sls", "bad"))
        .isInstanceOf(InputException.class)
        .hasMessageContainingAll("jobs.json:2", cause);
  }

  private static SchedulerFile scheduler(Text file, ResourceTypes types) {
    return new ClusterFiles(List.of(), Optional.of(file)).scheduler(types);
  }
}
