package org.clustergym.env;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrialsTest {
  /** The gains 3, 3, 3 and -1 have a mean of 2 and a standard error of 1. */
  @ParameterizedTest
  @CsvSource({"3 3 3 -1,1.9,true", "3 3 3 -1,2.1,false", "0 0 0 0,0,false", "-1 9 9 9,0,false"})
  void theBaseIsLeftOnlyOnEvidenceFromPairs(String gains, double evidence, boolean leaves) {
    double[] gain = Arrays.stream(gains.split(" ", 0)).mapToDouble(Double::parseDouble).toArray();
    Trials.Returns returns = (future, action) -> -1000 * future + (action == 7 ? gain[future] : 0);
    assertThat(new Trials(2, 4, evidence).best(new int[] {5, 7}, returns))
        .isEqualTo(leaves ? 7 : 5);
  }
}
