package org.clustergym.internal.network;

import org.clustergym.scenario.Settings;

/**
 * What lies between a network's inputs and its scores.
 *
 * @param name {@link #ROWS}, {@link #POOLED}, or that of a user's DJL block
 */
public record NetworkShape(String name, int hidden, int layers) {
  /** ReLU layers, applied to each row by itself. */
  public static final String ROWS = "rows";

  /**
   * The same, but the second layer also sees the most that each unit of the first has in any row.
   */
  public static final String POOLED = "pooled";

  /** A model in a file beside the policy's own. */
  public static final String ONNX = "onnx";

  public static NetworkShape of(Settings config) {
    String name = config.text("network.name");
    return new NetworkShape(
        name,
        config.integer("network.hidden", 1, 1024),
        Math.max(name.equals(POOLED) ? 2 : 1, config.integer("network.layers", 1, 16)));
  }

  /** The default kind, with one layer. */
  public static NetworkShape plain(int hidden) {
    return new NetworkShape(ROWS, hidden, 1);
  }

  public boolean builtIn() {
    return name.equals(ROWS) || pooled();
  }

  public boolean pooled() {
    return name.equals(POOLED);
  }

  /** How many weights it has with so many inputs. */
  public int weights(int inputs) {
    return (inputs + rowsAfterInputs()) * hidden;
  }

  /** Weights come in rows of {@code hidden}. This many follow the row of each input. */
  public int rowsAfterInputs() {
    return 2 + (layers - 1) * (hidden + 1) + (pooled() ? hidden : 0);
  }
}
