package org.clustergym.internal.trace;

import java.math.BigDecimal;
import java.math.MathContext;

/** How large and how fine the amounts of one resource are. */
public final class Extent {
  private static final MathContext TRUE_DIGITS = new MathContext(15);

  private BigDecimal largest = BigDecimal.ZERO;
  private int decimals = Integer.MIN_VALUE;

  public void add(BigDecimal amount) {
    add(amount, amount);
  }

  /** For a total that is divided over several machines. */
  public void add(BigDecimal total, BigDecimal share) {
    if (total.signum() > 0) {
      largest = largest.max(share);
      if (total.scale() > decimals) {
        decimals = Math.max(decimals, meant(total).stripTrailingZeros().scale());
      }
    }
  }

  public BigDecimal largest() {
    return largest;
  }

  /** The places that keep every amount exact; negative if all are multiples of ten. */
  int decimals() {
    return decimals;
  }

  /** Takes the noise of floating point off a number such as 0.30000000000000004. */
  static BigDecimal meant(BigDecimal amount) {
    if (amount.precision() <= TRUE_DIGITS.getPrecision() || amount.scale() <= 0) {
      return amount;
    }
    BigDecimal rounded = amount.round(TRUE_DIGITS).stripTrailingZeros();
    return rounded.precision() <= 12 ? rounded : amount;
  }
}
