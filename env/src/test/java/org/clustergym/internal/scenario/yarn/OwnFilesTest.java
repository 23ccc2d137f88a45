package org.clustergym.internal.scenario.yarn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.clustergym.testing.LogFolder.firstFit;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.clustergym.InputException;
import org.clustergym.env.Env;
import org.clustergym.env.EpisodeResult;
import org.clustergym.env.Scenario;
import org.clustergym.internal.io.Text;
import org.clustergym.scenario.EpisodeSource;
import org.clustergym.testing.Inside;
import org.clustergym.testing.LogFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Limits, refusals and fingerprints of a user's files. Nodes beat on each whole second, and a
 * container takes 1 GB unless it says.
 */
class OwnFilesTest {
  private static final String ONE_NODE = "{'num.nodes': 1}";

  @TempDir Path folder;

  private void write(String name, String text) {
    new LogFolder(folder).write(name, text.replace('\'', '"'));
  }

  private static String job(String queue, String user, int maps, String more) {
    return "{'job.start.ms': 0, 'job.queue.name': '%s', 'job.user': '%s', 'job.tasks': [{'count': %d, 'duration.ms': 100000%s}]}\n"
        .formatted(queue, user, maps, more);
  }

  /** From "name=value name=value". */
  private void properties(String file, String prefix, String settings) {
    write(
        file,
        Arrays.stream(settings.split(" +", 0))
            .map(
                setting ->
                    "<property><name>"
                        + prefix
                        + setting.replaceFirst("=", "</name><value>")
                        + "</value></property>")
            .collect(Collectors.joining("\n", "<configuration>\n", "\n</configuration>")));
  }

  /**
   * Fair if it is XML. Else the capacity scheduler, with a quarter for the queue a and the rest for
   * b.
   */
  private void scheduler(String text) {
    if (text.startsWith("<")) {
      write("fair-scheduler.xml", "<allocations>" + text + "</allocations>");
    } else {
      properties(
          "capacity-scheduler.xml",
          "yarn.scheduler.capacity.",
          "root.queues=a,b root.a.capacity=25 root.b.capacity=75 " + text);
    }
  }

  private Env start(String jobs, String... settings) {
    write("jobs.json", jobs);
    return new LogFolder(folder)
        .newEnv(
            "yarn-sls",
            "YarnQueues-v0",
            ArrayUtils.addAll(
                new String[] {"yarn.heartbeat_phases=1", "faults.per_node_hour=0"}, settings));
  }

  private Env startLarge(String jobs) {
    return start(ONE_NODE + jobs, "cluster.node=memory-mb=40Gi, vcores=40");
  }

  /** Each takes 101 s, and the scores are of all at once, two and then one, and one at a time. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "<queue name='a'/>|303",
        "<queue name='a'><maxRunningApps>1</maxRunningApps></queue>|404",
        "<queue name='root'><maxRunningApps>2</maxRunningApps></queue>|404",
        "<queueMaxAppsDefault>1</queueMaxAppsDefault>|606",
        "<userMaxAppsDefault>1</userMaxAppsDefault>|404",
        "<userMaxAppsDefault>1</userMaxAppsDefault><user name='u'><maxRunningApps>2</maxRunningApps></user>|303",
        "<user name='u'><maxRunningJobs>1</maxRunningJobs></user>|303",
        "maximum-am-resource-percent=1|303",
        "maximum-am-resource-percent=1 root.a.max-parallel-apps=1|404",
        "maximum-am-resource-percent=1 max-parallel-apps=1|606",
        "maximum-am-resource-percent=1 user.max-parallel-apps=1|404",
        "maximum-am-resource-percent=1 user.u.max-parallel-apps=1|404",
        "maximum-am-resource-percent=1 user.v.max-parallel-apps=1|303"
      })
  void applicationsWaitForTheirQueuesAndUsersLimits(String settings, double totalSeconds) {
    scheduler(settings);
    assertThat(
            3
                * firstFit(
                        startLarge(
                            job("a", "u", 1, "") + job("a", "v", 1, "") + job("b", "u", 1, "")))
                    .score())
        .isCloseTo(totalSeconds, within(1e-9));
  }

  @Test
  void aUserWhoseMastersAreAtTheirLimitBlocksNoOtherUser() {
    // A tenth of the queue's 10 GB is one master for each user, and a tenth of the cluster is four
    // in all.
    scheduler("maximum-am-resource-percent=0.1");
    assertThat(
            3
                * firstFit(
                        startLarge(
                            job("a", "u", 1, "") + job("a", "u", 1, "") + job("a", "v", 1, "")))
                    .score())
        .isCloseTo(404, within(1e-9));
  }

  /**
   * The queue is guaranteed 10 GB of 40. A user who is exactly at the limit still gets one more
   * container.
   */
  @ParameterizedTest
  @CsvSource({
    "root.a.state=RUNNING,10,10",
    "root.a.user-limit-factor=0.5,5,5",
    "user-limit-factor=1.5,15,15",
    "root.a.user-limit-factor=-1,38,0",
    "root.a.user-limit-factor=4 root.a.maximum-capacity=50 root.a.minimum-user-limit-percent=50,10,8",
    "root.a.user-settings.u.weight=0.5,5,10"
  })
  void usersShareACapacityQueueByItsLimits(String settings, int first, int second) {
    scheduler("maximum-am-resource-percent=1 " + settings);
    Env env = startLarge(job("a", "u", 50, "") + job("a", "v", 50, ""));
    int[] maps = new int[2];
    for (; env.nowMicros() <= 9_000_000; env.step(0)) {
      maps[(int) Inside.workload(env).job(Inside.simulator(env).offered())] +=
          env.nowMicros() == 0 ? 0 : 1;
    }
    assertThat(maps).containsExactly(first, second);
  }

  @ParameterizedTest
  @CsvSource({
    "root.a.maximum-applications=2,1",
    "maximum-applications=4,2",
    "global-queue-max-application=2,1",
    "root.a.maximum-applications=4 root.a.minimum-user-limit-percent=25,2"
  })
  void aFullCapacityQueueRejectsApplications(String settings, double rejected) {
    scheduler(settings);
    assertThat(firstFit(startLarge(job("a", "u", 1, "").repeat(3))).details())
        .containsEntry("rejected", rejected)
        .containsEntry("unfinished", rejected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "<queue name='a'/>|9|the maximum allocation, which yarn-site.xml sets (memory-mb=8192)",
        "<queue name='a'/>|7|any node has",
        "<queue name='a'/>|6|the only node",
        "<queue name='a'><maxResources>2048 mb, 9 vcores</maxResources></queue>|3|the maximum of root.a",
        "<queue name='a'><maxResources>2048 mb, 9 vcores</maxResources></queue>|2|its master and one container",
        "<queue name='a'><maxContainerAllocation>1024 mb, 9 vcores</maxContainerAllocation></queue>|2|allocation of root.a",
        "<queue name='a'><maxRunningApps>0</maxRunningApps></queue>|1|allow no application",
        "<user name='u'><maxRunningApps>0</maxRunningApps></user>|1|has a user",
        "root.a.state=STOPPED|1|is stopped",
        "root.a.maximum-applications=0|1|allow no application",
        "root.a.maximum-allocation-mb=1024|2|allocation of root.a"
      })
  void anApplicationThatCanNeverRunIsRefusedUntilItIsDropped(
      String settings, int gigabytes, String cause) {
    scheduler(settings);
    String jobs =
        ONE_NODE
            + job("b", "v", 1, "")
            + job("a", "u", 1, ", 'container.memory-mb': " + 1024 * gigabytes);
    String node = "cluster.node=memory-mb=6Gi, vcores=6";
    assertThatThrownBy(() -> start(jobs, node))
        .isInstanceOf(InputException.class)
        .hasMessageContainingAll(
            "1 of the 2 applications", cause, "workload.drop_unplaceable=true");
    EpisodeResult result = firstFit(start(jobs, node, "workload.drop_unplaceable=true"));
    assertThat(result.details()).containsEntry("unplaceable", 1.0);
    assertThat(result.score()).isEqualTo(101);
  }

  @Test
  void aMasterAboveItsUsersLimitCanNeverRun() {
    scheduler("root.a.user-limit-factor=0.1");
    assertThatThrownBy(
            () -> startLarge(job("a", "u", 1, "").replaceFirst(",", ", 'am.memory-mb': 2048,")))
        .hasMessageContaining("user-limit-factor of root.a");
  }

  @Test
  void aSpecIsRefusedIfAnyOfItsClassesCanNeverRun() {
    assertThatThrownBy(
            () -> Scenario.load("YarnQueues-v0", Map.of("cluster.node", "memory-mb=4Gi, vcores=4")))
        .hasMessageContainingAll("1 of the 3 job classes", "memory-mb=7168");
  }

  @Test
  void aResourceThatNoNodeHasIsRefusedUntilItIsIgnored() {
    String jobs = ONE_NODE + job("a", "u", 1, ", 'container.yarn.io/gpu': 1");
    assertThatThrownBy(() -> start(jobs, "workload.drop_unplaceable=true"))
        .hasMessageContaining("--set yarn.ignore=yarn.io/gpu");
    assertThat(firstFit(start(jobs, "yarn.ignore=yarn.io/gpu")).score()).isEqualTo(101);
  }

  @Test
  void noClusterIsInvented() {
    String jobs = job("a", "u", 1, "");
    assertThatThrownBy(() -> start(jobs))
        .hasMessageContainingAll("names no nodes", "cluster.topology");
    assertThat(start(jobs, "cluster.machines=3").spec().rows()).isEqualTo(3);
    write("one.json", "{'nodes': [{'node': 'x'}, {'name': 'y'}]}");
    assertThatThrownBy(() -> start(jobs))
        .hasMessageContainingAll("one.json:1", "\"y\"", "has no name");
    write("two.json", "{'nodes': [{'node': 'x'}, {'node': 'y', 'remarks': 'new'}, {}]}");
    assertThatThrownBy(() -> start(jobs))
        .hasMessageContainingAll("one.json and two.json", "cluster.topology=FILE");
    assertThat(start(jobs, "cluster.topology=" + folder.resolve("two.json")).spec().rows())
        .isEqualTo(2);
  }

  @Test
  void ofTwoSchedulerFilesASettingOrTheSiteFileChooses() {
    scheduler("<queue name='a'><maxRunningApps>1</maxRunningApps></queue>");
    scheduler("maximum-am-resource-percent=1 user-limit-factor=4");
    String jobs = ONE_NODE + job("a", "u", 1, "").repeat(2);
    assertThatThrownBy(() -> start(jobs))
        .hasMessageContainingAll(
            "capacity-scheduler.xml and fair-scheduler.xml", "yarn.scheduler=FILE");
    properties(
        "yarn-site.xml", "yarn.", "resourcemanager.scheduler.class=org.example.FairScheduler");
    assertThat(firstFit(start(jobs)).score()).isEqualTo(151.5);
    assertThat(
            firstFit(start(jobs, "yarn.scheduler=" + folder.resolve("capacity-scheduler.xml")))
                .score())
        .isEqualTo(101);
  }

  @Test
  void twoFilesOfResourceTypesAreRefused() {
    properties("a.xml", "yarn.", "resource-types=disk");
    properties("b.xml", "yarn.", "resource-types=tape");
    assertThatThrownBy(() -> start(ONE_NODE + job("a", "u", 1, "")))
        .hasMessageContainingAll("a.xml and b.xml", "yarn.resource_types=FILE");
  }

  @Test
  void theSiteFileGivesTheMaximumAllocationAndTheNodesSize() {
    properties(
        "yarn-site.xml",
        "yarn.",
        "scheduler.maximum-allocation-mb=16384 nodemanager.resource.memory-mb=33792 log-aggregation-enable=true");
    assertThat(
            firstFit(start(ONE_NODE + job("a", "u", 4, ", 'container.memory-mb': 16384"))).score())
        .isEqualTo(201);
  }

  @ParameterizedTest
  @CsvSource({
    "yarn.scheduler.fair.preemption,true,false",
    "yarn.resourcemanager.scheduler.class,a.FifoScheduler,a.FairScheduler",
    "yarn.resourcemanager.am.max-attempts,5,2"
  })
  void aSettingThatWouldChangeTheResultIsRefusedByName(String name, String value, String harmless) {
    String jobs = ONE_NODE + job("a", "u", 1, "");
    properties("yarn-site.xml", "", name + "=" + value);
    assertThatThrownBy(() -> start(jobs))
        .hasMessageContainingAll("yarn-site.xml:2", "--set yarn.ignore=" + name);
    assertThat(firstFit(start(jobs, "yarn.ignore=" + name)).score()).isEqualTo(101);
    properties("yarn-site.xml", "", name + "=" + harmless);
    assertThat(firstFit(start(jobs)).score()).isEqualTo(101);
  }

  @Test
  void rulesThatNoApplicationReachesDoNoHarm() {
    scheduler(
        "<queuePlacementPolicy><rule name='specified'/><rule name='primaryGroup'/></queuePlacementPolicy>");
    assertThat(firstFit(start(ONE_NODE + job("a", "u", 1, ", 'container.priority': 3"))).score())
        .isEqualTo(101);
    assertThatThrownBy(
            () ->
                start(
                    ONE_NODE
                        + job("default", "u", 1, ", 'container.execution.type': 'OPPORTUNISTIC'")))
        .hasMessageContainingAll(
            "jobs.json:1", "yarn.ignore=container.execution.type,queuePlacementPolicy");
  }

  private String fingerprint(Map<String, String> settings) {
    write("jobs.json", ONE_NODE + job("a", "u", 1, ""));
    new LogFolder(folder).importAs("yarn-sls", "layout");
    return Scenario.load("YarnQueues-v0", settings).source().fingerprint();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "workload.trace|a.xml|<allocations><queue name='a'><weight>2</weight></queue></allocations>|<allocations> <!-- ours --> <queue  name='a' ><weight> 2 </weight> </queue></allocations>",
        "yarn.site|a.xml|<configuration><property name='a' value='2'/><property name='b' value='1'/></configuration>|<configuration><property name='b' value='1'/><property><value>2</value><name>a</name></property></configuration>",
        "cluster.topology|a.txt|{'rack':'r','nodes':[{'node':'n','vcores':20},{'node':'m'}]}|[{'nodes': [{'vcores': 20.0, 'node': 'n'}, {'node': 'm'}], /* ours */ 'rack': 'r'}]"
      })
  void aFilesLayoutIsNoPartOfTheFingerprint(
      String key, String name, String text, String reformatted) {
    Map<String, String> settings =
        Map.of(key, key.equals("workload.trace") ? "layout" : folder.resolve(name).toString());
    write(name, text);
    String fingerprint = fingerprint(settings);
    write(name, reformatted);
    assertThat(fingerprint(settings)).isEqualTo(fingerprint);
    write(name, text.replace('2', '3'));
    assertThat(fingerprint(settings)).isNotEqualTo(fingerprint);
  }

  @Test
  void aLoadPastTheLimitIsRefusedAsItLoads() {
    assertThatThrownBy(
            () ->
                Scenario.load(
                    "YarnQueues-v0", Map.of("cluster.machines", 100_000, "workload.load", 1000)))
        .hasMessageContaining("over 5000000 containers");
  }

  @Test
  void whatComesLaterChangesNoObservation() {
    List<List<String>> seen = new ArrayList<>();
    for (String later :
        List.of(job("a", "u", 1, ""), job("x", "v", 9, "") + job("y", "w", 9, ""))) {
      String early =
          job("a", "u", 2, "").repeat(6).replace("100000", "" + 100_000 * (1 + seen.size()));
      Env env =
          start(
              ONE_NODE + early + later.replace("ms': 0", "ms': 90000"),
              "yarn.ordering=capacity",
              "faults.per_node_hour=100");
      seen.add(new ArrayList<>());
      for (; env.nowMicros() < 90_000_000; env.step(env.observation().nextLegal(0))) {
        seen.get(seen.size() - 1).add(Arrays.toString(env.observation().values()));
      }
    }
    assertThat(seen.get(0)).hasSizeGreaterThan(5).isEqualTo(seen.get(1));
  }

  @Test
  void theFingerprintOfAFilesVeryTextStillMatches() {
    scheduler("<queue name='a'/>");
    Path file = folder.resolve("fair-scheduler.xml");
    String released =
        "synthetic-"
            + DigestUtils.sha256Hex(
                "[yarn.scheduler=" + DigestUtils.sha256Hex(Text.read(file).content()) + "]");
    EpisodeSource source = Scenario.load("YarnQueues-v0", Map.of("yarn.scheduler", file)).source();
    assertThat(
            List.of(
                source.matches(released),
                source.matches(source.fingerprint()),
                source.matches("other")))
        .containsExactly(true, true, false);
  }
}
