package org.clustergym.internal.scenario.batch;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.clustergym.internal.trace.batch.SlurmKey;
import org.clustergym.internal.trace.batch.SlurmSite;
import org.clustergym.internal.trace.batch.SlurmSite.Association;
import org.clustergym.scenario.StateCopy;

/** A site's associations as a tree, and the fair-share factors that their usage gives them. */
final class ShareTree implements StateCopy.Fixed {
  static final int NONE = -1;

  /** The shares of a user who has the fair share of the account. */
  private static final double OF_PARENT = -1;

  private final List<Association> associations;
  private final int root;

  /** The account right above each. */
  private final int[] parents;

  /** For fair share, which passes over the accounts whose share is their parent's. */
  private final int[][] children;

  /** Of each, its part of its siblings' shares; or {@link #OF_PARENT}. */
  private final double[] shares;

  private final int users;

  /** Every account that an association names must be among them. */
  ShareTree(List<Association> associations) {
    this.associations = associations;
    Map<String, Integer> accounts = new HashMap<>();
    IntStream.range(0, size())
        .filter(each -> !isUser(each))
        .forEach(each -> accounts.put(associations.get(each).account(), each));
    root = requireNonNull(accounts.get(SlurmSite.ROOT));
    parents =
        associations.stream()
            .map(each -> each.user().isEmpty() ? each.parent() : each.account())
            .mapToInt(name -> accounts.getOrDefault(name, NONE))
            .toArray();
    shares =
        associations.stream()
            .map(each -> SlurmKey.SHARE.in(each.values()))
            .mapToDouble(share -> share.equals("parent") ? OF_PARENT : Double.parseDouble(share))
            .toArray();
    List<List<Integer>> below = new ArrayList<>();
    associations.forEach(each -> below.add(new ArrayList<>()));
    for (int each = 0; each < size(); each++) {
      int above = parents[each];
      while (above != NONE && above != root && shares[above] == OF_PARENT) {
        above = parents[above];
      }
      if (above != NONE && (isUser(each) || shares[each] != OF_PARENT)) {
        below.get(above).add(each);
      }
    }
    children =
        below.stream()
            .map(each -> each.stream().mapToInt(Integer::intValue).toArray())
            .toArray(int[][]::new);
    for (int[] siblings : children) {
      double sum = IntStream.of(siblings).mapToDouble(each -> Math.max(0, shares[each])).sum();
      IntStream.of(siblings).filter(each -> shares[each] > 0).forEach(each -> shares[each] /= sum);
    }
    users = (int) IntStream.range(0, size()).filter(this::isUser).count();
  }

  int size() {
    return associations.size();
  }

  private boolean isUser(int association) {
    return !associations.get(association).user().isEmpty();
  }

  /** An association and the accounts above it, nearest first. */
  List<Integer> upFrom(int association) {
    return IntStream.iterate(association, each -> each != NONE, each -> parents[each])
        .boxed()
        .toList();
  }

  /** Whether both give the same factors for the same usage. */
  boolean sharesAlike(ShareTree other) {
    return Arrays.equals(shares, other.shares) && Arrays.deepEquals(children, other.children);
  }

  /** Writes each user's factor. Only the users' entries of {@code usage} need be filled. */
  void factors(double[] usage, Priorities settings, double[] into) {
    double total = sum(root, usage);
    if (settings.fairTree()) {
      new Ranking(usage, into).rank(List.of(root), false);
    } else {
      classic(root, 1, 1, usage, total, settings.dampening(), into);
    }
  }

  private double sum(int association, double[] usage) {
    if (!isUser(association)) {
      usage[association] = 0;
      for (int child : children[association]) {
        usage[association] += sum(child, usage);
      }
    }
    return usage[association];
  }

  /** Slurm's older formula, in which an account's usage weighs on each of its members. */
  private void classic(
      int account,
      double share,
      double effective,
      double[] usage,
      double total,
      long dampening,
      double[] into) {
    for (int child : children[account]) {
      boolean inherits = shares[child] == OF_PARENT;
      double own = total == 0 ? 0 : usage[child] / total;
      double childShare = inherits ? share : share * shares[child];
      double childEffective =
          account == root ? own : inherits ? effective : own + (effective - own) * shares[child];
      into[child] =
          childShare == 0
              ? 0
              : StrictMath.pow(2, -childEffective / childShare / (double) dampening);
      classic(child, childShare, childEffective, usage, total, dampening, into);
    }
  }

  /**
   * Fair Tree. Siblings are sorted by their shares over their usage, and users are ranked in that
   * order, depth first. Tied users share a rank, and the members of tied accounts are sorted
   * together.
   */
  private final class Ranking {
    private final double[] usage;
    private final double[] factors;
    private final double[] levels = new double[size()];
    private int unranked = users;
    private int rank = users;

    Ranking(double[] usage, double[] factors) {
      this.usage = usage;
      this.factors = factors;
    }

    void rank(List<Integer> accounts, boolean tiedWithLastUser) {
      List<Integer> members = new ArrayList<>();
      for (int account : accounts) {
        for (int child : children[account]) {
          levels[child] = level(child, usage[account]);
          members.add(child);
        }
      }
      members.sort(
          Comparator.<Integer>comparingDouble(each -> -levels[each])
              .thenComparing(each -> !isUser(each)));
      for (int at = 0, end; at < members.size(); at = end) {
        int member = members.get(at);
        boolean tied = at == 0 ? tiedWithLastUser : levels[members.get(at - 1)] == levels[member];
        end = at + 1;
        if (isUser(member)) {
          rank = tied ? rank : unranked;
          factors[member] = (double) rank / users;
          unranked--;
        } else {
          while (end < members.size() && levels[members.get(end)] == levels[member]) {
            end++;
          }
          rank(members.subList(at, end), tied);
        }
      }
    }

    private double level(int association, double usageOfAccount) {
      if (shares[association] == 0) {
        return 0;
      }
      return shares[association] == OF_PARENT || usage[association] == 0
          ? Double.POSITIVE_INFINITY
          : shares[association] * usageOfAccount / usage[association];
    }
  }
}
