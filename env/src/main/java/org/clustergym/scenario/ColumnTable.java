package org.clustergym.scenario;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.clustergym.InputException;
import org.clustergym.Internal;

/**
 * One part of the observation, for the dynamics that write it. Each column has a unit and a
 * sentence, which {@code describe} prints.
 */
public final class ColumnTable implements StateCopy.Fixed {
  /** What a part is for. */
  public enum Use {
    /** An action is one of its rows. A scenario has one such part. */
    CHOICES,
    /** Always shown. */
    REQUIRED,
    /** {@code observation.parts} may leave it out. */
    OPTIONAL
  }

  final Use use;
  private final String name;
  private final boolean oneRow;
  private final Columns.Rows size;
  private final List<String> resources;
  private final List<Column> columns = new ArrayList<>();
  private float[] values = {};
  private int offset;
  private int width;
  private int held;
  private int hidden;
  private boolean read = true;

  /** A bit for each row of the choices that is held but may not be chosen. */
  private final long[] forbidden;

  // Which rows the last update wrote, so that a reader can copy or work out those alone.
  private final int[] rewritten;
  private final long[] versions;
  private int rewrittenCount;
  private long wholeRewrites;
  private boolean whole;

  ColumnTable(String name, boolean oneRow, Columns.Rows size, Use use, List<String> resources) {
    this.name = name;
    this.oneRow = oneRow;
    this.size = size;
    this.use = use;
    this.resources = resources;
    held = size.usual();
    rewritten = new int[use == Use.CHOICES && !size.grows() ? rows() : 0];
    versions = new long[rewritten.length];
    forbidden = new long[use == Use.CHOICES ? (rows() + 63) >> 6 : 0];
  }

  /** Adds a column whose values are 0 or more. The unit may be empty. */
  public Column column(String column, String unit, String meaning) {
    return column(column, unit, meaning, 0, Float.MAX_VALUE);
  }

  /** Adds a column whose values lie within these bounds. */
  public Column column(String column, String unit, String meaning, float low, float high) {
    if (columns.stream().anyMatch(other -> other.declared().name().equals(column))) {
      throw new InputException(
          "the observation's part %s would have two columns named '%s'. Rename one"
              .formatted(name, column));
    }
    columns.add(new Column(new Column.Declared(column, low, high, unit, meaning), width));
    return columns.get(width++);
  }

  /** Adds a column whose values are from 0 to 1. */
  public Column share(String column, String meaning) {
    return column(column, "share", meaning, 0, 1);
  }

  /** Adds a column whose values are 1 or 0. */
  public Column flag(String column, String meaning) {
    return column(column, "", meaning, 0, 1);
  }

  /**
   * Writes a value of one of its columns, as {@link Column#set} does. This is the quicker way to
   * write many columns of one row.
   */
  public void set(int row, Column column, double value) {
    values[start(row) + column.place()] = (float) value;
  }

  /** Says that only the first rows are in use now. The rest are zeros, and are no legal choice. */
  public void holds(int count) {
    clear(count, Math.max(count, held));
    held = count;
  }

  /** Says whether a row of the choices may be taken at this decision. By default each may. */
  public void allow(int row, boolean allowed) {
    forbidden[row >> 6] =
        allowed ? forbidden[row >> 6] & ~(1L << row) : forbidden[row >> 6] | 1L << row;
  }

  /** Says how many more rows could be chosen, but for a limit on those that are shown. */
  public void hides(int count) {
    hidden = count;
  }

  /** What the observation calls it. */
  public String name() {
    return name;
  }

  /** Whether any of its columns {@link Column#isRead is read}. */
  public boolean isRead() {
    return read;
  }

  /** Keeps only the columns with these names as read, and returns the names that it has. */
  List<String> readOnly(Set<String> names) {
    List<String> found = new ArrayList<>();
    for (Column column : columns) {
      String own = column.declared().name();
      column.read =
          (oneRow || use == Use.CHOICES)
              && (names.contains(own) || names.contains(name + "." + own));
      found.addAll(column.read ? List.of(own, name + "." + own) : List.of());
    }
    read = !found.isEmpty();
    return found;
  }

  void readAll() {
    read = true;
    columns.forEach(column -> column.read = true);
  }

  /** Says that all of its columns are read, except these. */
  @Internal
  public void readAllBut(List<String> names) {
    columns.forEach(column -> column.read = !names.contains(column.declared().name()));
  }

  /** How many rows it has room for. */
  public int rows() {
    return size.most();
  }

  /** Returns where the next part begins. */
  int placeAt(int newOffset) {
    offset = newOffset;
    return Math.addExact(offset, Math.multiplyExact(rows(), width));
  }

  @Internal
  public List<Integer> shape() {
    return oneRow ? List.of(width) : List.of(rows(), width);
  }

  @Internal
  public List<Column> columns() {
    return columns;
  }

  void bind(float[] storage) {
    values = storage;
    columns.forEach(column -> column.bind(storage, offset, width));
  }

  /** Adds a column for each resource, and returns the place of the first. */
  @Internal
  public int amounts(String kind, String unit, String meaning) {
    resources.forEach(resource -> column(kind + "_" + resource, unit, meaning));
    return width - resources.size();
  }

  /** The place of a column that someone else has declared. */
  @Internal
  public int find(String column) {
    return columns.stream()
        .filter(each -> each.declared().name().equals(column))
        .findFirst()
        .orElseThrow()
        .place();
  }

  /**
   * How many of the first rows a reader needs: those that it holds, and never fewer than its fixed
   * shape. A step's cost must go with this number, since {@link #rows} may be far larger.
   */
  @Internal
  public int rowsInView() {
    return Math.max(size.usual(), held);
  }

  @Internal
  public boolean grows() {
    return size.grows();
  }

  @Internal
  public int hiddenRows() {
    return hidden;
  }

  /** 64 rows to a word: a bit for each that may be chosen. */
  @Internal
  public long legal(int word) {
    return firstRows(held, word) & ~forbidden[word];
  }

  /** A word of {@link #legal} where the first so many rows are. */
  @Internal
  public static long firstRows(int count, int word) {
    int bits = count - (word << 6);
    return bits <= 0 ? 0 : -1L >>> Math.max(0, Long.SIZE - bits);
  }

  /** Where a row begins among the observation's values. */
  @Internal
  public int start(int row) {
    return offset + row * width;
  }

  /** Sets the rows in [from, to) to 0. */
  @Internal
  public void clear(int from, int to) {
    Arrays.fill(values, start(from), start(to), 0);
  }

  /** Forgets which rows of the choices were written. */
  @Internal
  public void beginUpdate() {
    rewrittenCount = 0;
    whole = false;
  }

  /** Notes, once in an update, that a row of the choices is written. Returns its start. */
  @Internal
  public int rewrite(int row) {
    rewritten[rewrittenCount++] = row;
    versions[row]++;
    return start(row);
  }

  /** Notes that this update changes something in every row. */
  @Internal
  public void rewriteAll() {
    whole = true;
    wholeRewrites++;
  }

  @Internal
  public int rewrittenCount() {
    return whole ? rowsInView() : rewrittenCount;
  }

  @Internal
  public int rewritten(int position) {
    return whole ? position : rewritten[position];
  }

  @Internal
  public long version(int row) {
    return wholeRewrites + (row < versions.length ? versions[row] : 0);
  }
}
