package org.clustergym.internal.lanes;

import java.util.concurrent.atomic.AtomicLong;
import org.clustergym.internal.util.VectorModule;

/**
 * Which form of the column operations this process uses. The JIT needs about a second to compile
 * the vector form, so a process begins with the plain one, and changes once it has enough work.
 * Results are the same either way.
 */
public final class LanesInUse {
  /** The plain form takes about two seconds for so many. */
  private static final long PLAIN_ROWS = 10_000_000;

  private static final AtomicLong ROWS = new AtomicLong();
  private static volatile Lanes lanes = new PlainLanes();
  private static boolean settled;

  static {
    if (Boolean.getBoolean("clustergym.vectors")) {
      expectLongWork();
    }
  }

  private LanesInUse() {}

  public static Lanes get() {
    return lanes;
  }

  /** Notes rows that the plain form has worked on. */
  public static void count(int rows) {
    expect((double) ROWS.addAndGet(rows));
  }

  /** How many rows the plain form has worked on. */
  public static long rows() {
    return ROWS.get();
  }

  /** Says that about so many more rows will come. */
  public static void expect(double rows) {
    if (rows > PLAIN_ROWS) {
      expectLongWork();
    }
  }

  /** Changes to the vector form now, if its module can be had. */
  public static synchronized void expectLongWork() {
    if (!settled && VectorModule.load()) {
      try {
        // By name, since only that class is compiled with the module.
        lanes =
            Class.forName(Lanes.class.getPackageName() + ".VectorLanes")
                .asSubclass(Lanes.class)
                .getDeclaredConstructor()
                .newInstance();
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    }
    settled = true;
  }
}
