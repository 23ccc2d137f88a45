package org.clustergym.internal.scenario.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.LeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.Schedulable;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.policies.ComputeFairShares;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.policies.FairSharePolicy;
import org.apache.hadoop.yarn.util.UnitsConversionUtil;
import org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.clustergym.internal.trace.hadoop.Calculator;
import org.clustergym.internal.trace.hadoop.FairShares;
import org.clustergym.internal.trace.hadoop.QueueSpec;
import org.clustergym.internal.trace.hadoop.ResourceType;
import org.clustergym.internal.trace.hadoop.ResourceTypes;
import org.clustergym.internal.trace.hadoop.UserLimit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Our arithmetic against Hadoop's own classes, on seeded cases. */
class HadoopTest {
  private static final int CASES = 5000;
  private static final List<String> NAMES = List.of("memory-mb", "vcores", "yarn.io/gpu");

  private final Random random = new Random(7);

  @BeforeAll
  static void declareTypes() {
    Map<String, ResourceInformation> types = new HashMap<>();
    NAMES.forEach(
        name ->
            types.put(
                name, ResourceInformation.newInstance(name, name.equals("memory-mb") ? "Mi" : "")));
    ResourceUtils.initializeResourcesFromResourceInformationMap(types);
  }

  private static Resource resource(long... amounts) {
    return Resource.newInstance(amounts[0], (int) amounts[1], Map.of(NAMES.get(2), amounts[2]));
  }

  private long[] amounts(long from, long to) {
    return random.longs(NAMES.size(), from, to).toArray();
  }

  private static ResourceCalculator theirs(Calculator ours) {
    return ours == Calculator.MEMORY
        ? new DefaultResourceCalculator()
        : new DominantResourceCalculator();
  }

  @Test
  void unitsConvertAlike() {
    List<String> units = List.of("m", "", "k", "M", "G", "Ki", "Mi", "Gi");
    for (int i = 0; i < CASES; i++) {
      String from = units.get(random.nextInt(units.size()));
      String to = units.get(random.nextInt(units.size()));
      long amount = random.nextLong(1L << random.nextInt(1, 22));
      assertThat(ResourceType.convert(BigDecimal.valueOf(amount), from, to).longValueExact())
          .as("%d %s in %s", amount, from, to)
          .isEqualTo(UnitsConversionUtil.convert(from, to, amount));
    }
  }

  @ParameterizedTest
  @EnumSource
  void requestsNormaliseAlike(Calculator calculator) {
    for (int i = 0; i < CASES; i++) {
      long[] minimum = amounts(0, 30);
      long[] maximum = amounts(30, 200);
      long[] step = amounts(1, 40);
      long[] request = amounts(0, 250);
      ResourceTypes types =
          new ResourceTypes(
              IntStream.range(0, 3)
                  .mapToObj(
                      r -> new ResourceType(NAMES.get(r), "", minimum[r], maximum[r], step[r]))
                  .toList());
      Resource granted =
          theirs(calculator)
              .normalize(resource(request), resource(minimum), resource(maximum), resource(step));
      // Comparing memory alone, Hadoop writes one vcore that it never counts. We write none.
      int counted = calculator == Calculator.MEMORY ? 1 : 3;
      assertThat(calculator.normalise(request, types))
          .startsWith(NAMES.stream().limit(counted).mapToLong(granted::getResourceValue).toArray());
    }
  }

  @ParameterizedTest
  @EnumSource
  void amountsCompareAlike(Calculator calculator) {
    double[] left = new double[3];
    double[] right = new double[3];
    for (int i = 0; i < CASES; i++) {
      // Small numbers make many ties, which the next resource must break.
      long[] cluster = amounts(1, 9);
      cluster[2] *= random.nextInt(3);
      long[] a = amounts(0, 5);
      long[] b = amounts(0, 5);
      calculator.shares(a, cluster, left);
      calculator.shares(b, cluster, right);
      assertThat(Integer.signum(Arrays.compare(left, right)))
          .isEqualTo(theirs(calculator).compare(resource(cluster), resource(a), resource(b)));
    }
  }

  private record Claim(double weight, long minimum, long maximum) {}

  @Test
  void fairSharesAgree() {
    for (int i = 0; i < CASES; i++) {
      long total = random.nextLong(100_000);
      List<Claim> claims =
          Stream.generate(
                  () ->
                      new Claim(
                          random.nextInt(12) / 4.0,
                          random.nextBoolean() ? 0 : random.nextLong(20_000),
                          random.nextBoolean()
                              ? Long.MAX_VALUE
                              : random.nextInt(5) * random.nextLong(10_000)))
              .limit(1 + random.nextInt(8))
              .toList();
      List<Schedulable> queues = claims.stream().map(claim -> schedulable(claim, 0, 0, 0)).toList();
      ComputeFairShares.computeShares(queues, resource(total, 0, 0), NAMES.get(0));
      FairShares ours = new FairShares(claims.size());
      for (int at = 0; at < claims.size(); at++) {
        ours.claim(at, claims.get(at).weight, claims.get(at).minimum, claims.get(at).maximum, true);
      }
      ours.divide(total);
      assertThat(IntStream.range(0, claims.size()).mapToLong(ours::share).toArray())
          .as("%d among %s", total, claims)
          .isEqualTo(
              queues.stream().mapToLong(queue -> queue.getFairShare().getMemorySize()).toArray());
    }
  }

  @Test
  void theFairOrderingAgrees() {
    Comparator<Schedulable> theirs = new FairSharePolicy().getComparator();
    for (int i = 0; i < CASES; i++) {
      List<Claimant> ours = new ArrayList<>();
      List<Schedulable> queues = new ArrayList<>();
      for (int order = 0; order < 2; order++) {
        Claim claim = new Claim(random.nextInt(4), random.nextInt(8), 0);
        Claimant claimant =
            new Claimant(1, order) {
              @Override
              double weight() {
                return claim.weight();
              }

              @Override
              long minimum(int resource) {
                return claim.minimum();
              }
            };
        claimant.used[0] = random.nextInt(8);
        claimant.askedMemory = 1L + random.nextInt(4);
        claimant.rank(QueueSpec.Ordering.FAIR, Calculator.DOMINANT, new long[] {64});
        ours.add(claimant);
        queues.add(schedulable(claim, claimant.used[0], claimant.askedMemory, order));
      }
      assertThat(ours.get(0).precedes(ours.get(1)))
          .isEqualTo(theirs.compare(queues.get(0), queues.get(1)) < 0);
    }
  }

  private static Schedulable schedulable(Claim claim, long used, long asked, long start) {
    Map<String, Object> answers =
        Map.of(
            "getWeight", (float) claim.weight(),
            "getMinShare", resource(claim.minimum(), 0, 0),
            "getMaxShare", resource(claim.maximum(), 0, 0),
            "getFairShare", resource(0, 0, 0),
            "getResourceUsage", resource(used, 0, 0),
            "getDemand", resource(used + asked, 0, 0),
            "getStartTime", start);
    return (Schedulable)
        Proxy.newProxyInstance(
            HadoopTest.class.getClassLoader(),
            new Class<?>[] {Schedulable.class},
            (proxy, method, arguments) -> answers.get(method.getName()));
  }

  /**
   * A leaf queue that only knows its sizes. It is made without its constructor, which needs a whole
   * scheduler.
   */
  static final class Leaf extends LeafQueue {
    UserLimit.Room room;

    Leaf() throws IOException {
      super(null, "", null, null);
    }

    @Override
    public Resource getEffectiveCapacity(String label) {
      return resource(room.guaranteed);
    }

    @Override
    public Resource getEffectiveMaxCapacityDown(String label, Resource factor) {
      return theirs(room.calculator).normalizeDown(resource(room.maximum), factor);
    }

    @Override
    public Resource getMinimumAllocation() {
      return resource(room.step);
    }
  }

  @ParameterizedTest
  @EnumSource
  void usersLimitsAgree(Calculator calculator) throws ReflectiveOperationException {
    Object unsafe = FieldUtils.readStaticField(Class.forName("sun.misc.Unsafe"), "theUnsafe", true);
    Leaf leaf = (Leaf) MethodUtils.invokeMethod(unsafe, "allocateInstance", Leaf.class);
    long[] cluster = {1024, 512, 64};
    RMNodeLabelsManager labels =
        new RMNodeLabelsManager() {
          @Override
          public Resource getResourceByLabel(String label, Resource all) {
            return all;
          }
        };
    for (int i = 0; i < CASES; i++) {
      leaf.room =
          new UserLimit.Room(
              calculator, cluster, new long[] {4, 1, 1}, amounts(1, 32), amounts(32, 64));
      // Hadoop works in floats, so the cases keep to numbers that those hold exactly.
      UserLimit ours =
          new UserLimit(
              25 * random.nextInt(5),
              random.nextInt(5) == 0 ? -1 : random.nextInt(1, 9) / 2.0,
              Map.of());
      float consumed = random.nextInt(32) / 256f;
      long[] active = amounts(0, 48);
      int users = random.nextInt(1, 5);
      UsersManager manager = new UsersManager(null, leaf, labels, theirs(calculator));
      manager.setUserLimit((float) ours.percent());
      manager.setUserLimitFactor((float) ours.factor());
      MethodUtils.invokeMethod(manager, true, "setUsageRatio", "", consumed);
      FieldUtils.writeField(manager, "activeUsersTimesWeights", (float) users, true);
      ((ResourceUsage) FieldUtils.readField(manager, "totalResUsageForActiveUsers", true))
          .setUsed(resource(active));
      Resource limit =
          (Resource)
              MethodUtils.invokeMethod(
                  manager,
                  true,
                  "computeUserLimit",
                  "u",
                  resource(cluster),
                  "",
                  SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY,
                  true);
      long[] used = NAMES.stream().mapToLong(limit::getResourceValue).toArray();
      assertThat(ours.allows(leaf.room, "u", used, consumed, active, users))
          .as("%s", limit)
          .isTrue();
      used[0]++;
      assertThat(ours.allows(leaf.room, "u", used, consumed, active, users))
          .as("%s", limit)
          .isFalse();
    }
  }
}
