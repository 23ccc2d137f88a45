package org.clustergym.internal.trace.hadoop;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.clustergym.internal.io.Quantities;

/**
 * What the capacity scheduler guarantees a queue, and how many applications it accepts there.
 *
 * @param shares one for each resource
 * @param applications the most that it holds, running or not. Later ones are rejected
 * @param scaled whether that number is for the whole cluster, so that the queue gets its part of it
 */
public record Capacity(List<Share> shares, int applications, boolean scaled, UserLimit users) {
  /** Keeps a whole number that arithmetic left a hair short from being rounded down. */
  private static final double HAIR = 1e-6;

  /** Siblings are served in this order, each mode from what the ones before have left. */
  enum Mode {
    AMOUNT,
    PERCENT,
    WEIGHT
  }

  private static final Mode[] MODES = Mode.values();

  record Share(Mode mode, double value) {}

  /**
   * Reads "25", "2w" or a vector such as "[memory=50%,vcores=2w]", in which a bare number is an
   * amount.
   */
  static List<Share> parse(String text, ResourceTypes types) {
    if (!text.startsWith("[")) {
      return Collections.nCopies(types.size(), relative(text));
    }
    List<Share> shares =
        new ArrayList<>(Collections.nCopies(types.size(), new Share(Mode.AMOUNT, 0)));
    ResourceTypes.byName(text)
        .forEach(
            (name, value) -> {
              int index = types.indexOf(name);
              shares.set(
                  index,
                  value.matches(".*[wW%]")
                      ? relative(value)
                      : new Share(Mode.AMOUNT, (double) types.all().get(index).parse(value)));
            });
    return shares;
  }

  private static Share relative(String text) {
    String number = text.replaceFirst("[wW%]$", "");
    return text.matches(".*[wW]")
        ? new Share(Mode.WEIGHT, Quantities.number(number, 0, 1e9))
        : new Share(Mode.PERCENT, Quantities.number(number, 0, 100));
  }

  /** Fills in each sibling's guarantee of one resource, when their parent's is {@code whole}. */
  public static double[] divide(
      List<QueueSpec> siblings, int resource, double whole, long cluster, double[] amounts) {
    double left = whole;
    for (Mode mode : MODES) {
      double sum = 0;
      for (int i = 0; i < siblings.size(); i++) {
        Share share = shareOf(siblings.get(i), resource);
        sum += share.mode == mode ? share.value : 0;
      }
      double perUnit =
          switch (mode) {
            case AMOUNT -> sum > left ? left / sum : 1;
            case PERCENT -> left / 100;
            case WEIGHT -> sum > 0 ? left / sum : 0;
          };
      for (int i = 0; i < siblings.size(); i++) {
        Share share = shareOf(siblings.get(i), resource);
        if (share.mode == mode) {
          double most = Math.min(left, (double) siblings.get(i).maximum().of(resource, cluster));
          amounts[i] = Math.min(most, perUnit * share.value);
          left -= amounts[i];
        }
      }
    }
    return amounts;
  }

  private static Share shareOf(QueueSpec queue, int resource) {
    return queue.capacity().orElseThrow().shares.get(resource);
  }

  public static long whole(double amount) {
    return (long) Math.floor(amount + HAIR);
  }

  /** For a queue that is guaranteed this part of the cluster. */
  public int maxApplications(double part) {
    return scaled ? (int) whole(applications * part) : applications;
  }
}
