package org.clustergym.internal.trace;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.stream.IntStream;
import org.clustergym.internal.util.Shapes;

/**
 * The machines of a user's own log. Amounts are whole numbers that are exact for up to 15 digits.
 * Past those, machines are rounded up and tasks down, so that what fits exactly still does.
 *
 * @param decimals for each resource, the places that its whole amounts keep of the user's numbers
 * @param machines the amounts of each
 */
public record CustomCluster(
    List<String> resources, List<Integer> decimals, List<List<Long>> machines) {
  public static final int MAX_MACHINES = 1_000_000;

  private static final int MAX_DIGITS = 15;
  private static final BigDecimal MAX_AMOUNT = BigDecimal.TEN.pow(MAX_DIGITS);

  /** Used wherever they are exact. Fingerprints depend on these two. */
  private static final int USUAL_DIGITS = 13;

  private static final int USUAL_DECIMALS = 6;

  /** No overcommit makes room for a task of this many machines. */
  private static final BigDecimal HOPELESS = BigDecimal.valueOf(101);

  /** From amounts in the user's units, and what the tasks ask for of each resource. */
  public static CustomCluster of(
      List<String> resources, List<List<BigDecimal>> machines, List<Extent> asked) {
    List<Integer> decimals =
        IntStream.range(0, resources.size())
            .mapToObj(
                resource -> {
                  Extent offered = new Extent();
                  machines.forEach(machine -> offered.add(machine.get(resource)));
                  return decimalsFor(offered, asked.get(resource));
                })
            .toList();
    return new CustomCluster(
        resources,
        decimals,
        machines.stream()
            .map(
                each ->
                    IntStream.range(0, each.size())
                        .mapToObj(i -> whole(each.get(i), decimals.get(i), RoundingMode.UP))
                        .toList())
            .toList());
  }

  private static int decimalsFor(Extent offered, Extent asked) {
    BigDecimal largest = offered.largest().max(BigDecimal.ONE);
    int usual = Math.min(USUAL_DECIMALS, USUAL_DIGITS - wholeDigits(largest));
    int finest =
        MAX_DIGITS - wholeDigits(largest.max(asked.largest().min(largest.multiply(HOPELESS))));
    return Math.max(usual, Math.min(finest, Math.max(offered.decimals(), asked.decimals())));
  }

  private static int wholeDigits(BigDecimal amount) {
    return amount.precision() - amount.scale();
  }

  /** The whole amount for a request in the user's unit. One far above any machine's is cut down. */
  public long amount(int resource, BigDecimal typed) {
    return whole(typed, decimals.get(resource), RoundingMode.DOWN);
  }

  private static long whole(BigDecimal typed, int decimals, RoundingMode rounding) {
    return Extent.meant(typed)
        .movePointRight(decimals)
        .setScale(0, rounding)
        .min(MAX_AMOUNT)
        .longValueExact();
  }

  public Shapes shapes() {
    return new Shapes(
        machines.stream()
            .map(each -> each.stream().mapToLong(Long::longValue).toArray())
            .toArray(long[][]::new));
  }

  /** The most that any machine has. */
  public long largest(int resource) {
    return machines.stream().mapToLong(machine -> machine.get(resource)).max().orElseThrow();
  }
}
