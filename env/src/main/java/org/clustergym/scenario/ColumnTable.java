package org.clustergym.scenario;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.env.Spec;

/**
 * One part of the observation, for those who write it. Declaring a column gives its place in a row,
 * and a value lies at that place after the row's {@link #start}.
 */
public final class ColumnTable implements StateCopy.Fixed {
  /** Only an optional part can be left out of the observation. */
  public enum Use {
    CHOICES,
    REQUIRED,
    OPTIONAL
  }

  final String name;
  final Use use;
  private final List<Integer> rows;
  private final List<String> resources;
  private final List<Spec.Column> columns = new ArrayList<>();
  private final Columns.Rows size;
  private int rowsInView;
  private int offset;
  private int width;

  // Which rows the last update wrote, so that a reader can copy or work out those alone.
  private final int[] rewritten;
  private final long[] versions;
  private int rewrittenCount;
  private long wholeRewrites;
  private boolean whole;

  ColumnTable(String name, List<Integer> rows, Columns.Rows size, Use use, List<String> resources) {
    this.size = size;
    rowsInView = size.usual();
    this.name = name;
    this.rows = rows;
    this.use = use;
    this.resources = resources;
    rewritten = new int[use == Use.CHOICES ? rows() : 0];
    versions = new long[rewritten.length];
  }

  /** Adds a column whose values are 0 or more. */
  public int column(String column) {
    return column(column, 0, Float.MAX_VALUE);
  }

  public int column(String column, float low, float high) {
    if (columns.stream().anyMatch(other -> other.name().equals(column))) {
      throw new InputException(
          "the observation's part %s would have two columns named '%s'. Rename one"
              .formatted(name, column));
    }
    columns.add(new Spec.Column(column, low, high));
    return width++;
  }

  /** Adds a column for each resource, and returns the place of the first. */
  public int amounts(String kind) {
    resources.forEach(resource -> column(kind + "_" + resource));
    return width - resources.size();
  }

  /** The place of a column that someone else has declared. */
  public int find(String column) {
    return placeAt(offset).column(column);
  }

  Spec.Part placeAt(int newOffset) {
    offset = newOffset;
    return new Spec.Part(
        name,
        offset,
        Stream.concat(rows.stream(), Stream.of(width)).toList(),
        List.copyOf(columns));
  }

  public String name() {
    return name;
  }

  public int rows() {
    return rows.isEmpty() ? 1 : rows.get(0);
  }

  /**
   * How many of the first rows a reader needs. A table with no limit has room for far more than it
   * usually holds, so a step's cost must go with this number and not with {@link #rows}.
   */
  public int rowsInView() {
    return rowsInView;
  }

  /** Says how many rows the table holds now. The view is never shorter than the fixed shape. */
  public void holds(int count) {
    rowsInView = Math.max(size.usual(), count);
  }

  public boolean grows() {
    return size.grows();
  }

  public int start(int row) {
    return offset + row * width;
  }

  /** Sets the rows in [from, to) to 0. */
  public void clear(float[] values, int from, int to) {
    Arrays.fill(values, start(from), start(to), 0);
  }

  /** Forgets which rows of the choices were written. */
  public void beginUpdate() {
    rewrittenCount = 0;
    whole = false;
  }

  /** Notes, once in an update, that a row of the choices is written. Returns its start. */
  public int rewrite(int row) {
    rewritten[rewrittenCount++] = row;
    versions[row]++;
    return start(row);
  }

  /** Notes that this update changes something in every row. */
  public void rewriteAll() {
    whole = true;
    wholeRewrites++;
  }

  public int rewrittenCount() {
    return whole ? rewritten.length : rewrittenCount;
  }

  public int rewritten(int position) {
    return whole ? position : rewritten[position];
  }

  public long version(int row) {
    return versions[row] + wholeRewrites;
  }
}
