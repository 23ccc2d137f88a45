package org.clustergym.internal.scenario.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.clustergym.internal.trace.batch.SlurmSite.Association;
import org.junit.jupiter.api.Test;

class ShareTreeTest {
  private static final int ACCOUNTS = 3;

  /** The account big has three shares and two users, and small has one of each. */
  private static double[] factors(boolean fairTree, String bobsShare, double... usageOfUsers) {
    ShareTree tree =
        new ShareTree(
            List.of(
                new Association("root", "", "", "", Map.of()),
                new Association("big", "root", "", "", Map.of("Fairshare", "3")),
                new Association("small", "root", "", "", Map.of()),
                new Association("big", "", "ann", "", Map.of()),
                new Association("big", "", "bob", "", Map.of("Fairshare", bobsShare)),
                new Association("small", "", "cy", "", Map.of())));
    double[] usage = new double[tree.size()];
    System.arraycopy(usageOfUsers, 0, usage, ACCOUNTS, usageOfUsers.length);
    double[] factors = new double[usage.length];
    tree.factors(
        usage,
        new Priorities(false, 0, 1, 0, false, false, 1, 0, fairTree, 1, 1, 1, 0, 1),
        factors);
    return Arrays.copyOfRange(factors, ACCOUNTS, factors.length);
  }

  @Test
  void fairTreeRanksAnAccountsUsersTogetherAndTiesShareARank() {
    assertThat(factors(true, "1", 0, 0, 0)).containsExactly(1, 1, 1);
    assertThat(factors(true, "1", 20, 9, 10)).containsExactly(2 / 3.0, 1, 1 / 3.0);
    assertThat(factors(true, "1", 31, 0, 10)).containsExactly(1 / 3.0, 2 / 3.0, 1);
    assertThat(factors(true, "1", 5, 5, 10)).containsExactly(1, 1, 1 / 3.0);
    assertThat(factors(true, "parent", 1, 20, 10)).containsExactly(2 / 3.0, 1, 1 / 3.0);
  }

  @Test
  void theClassicFactorIsAHalfForExactlyOnesShare() {
    assertThat(factors(false, "1", 0, 0, 0)).containsExactly(1, 1, 1);
    // Ann's effective usage is 0.75, as is her account's. Bob's is half of that.
    assertThat(factors(false, "1", 30, 0, 10))
        .containsExactly(new double[] {0.25, 0.5, 0.5}, within(1e-12));
  }
}
