package org.clustergym.scenario;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.env.Spec;
import org.clustergym.internal.util.Names;

/**
 * The observation's named parts, as a scenario declares them. It alone decides where each value
 * lies.
 */
public final class Columns implements StateCopy.Fixed {
  /** Brings the values up to date. */
  public interface Writer {
    Writer NOTHING = (values, everything) -> {};

    /** Unless {@code everything} is set, what has not changed since the last call may be left. */
    void write(float[] values, boolean everything);
  }

  private final List<ColumnTable> grids = new ArrayList<>();

  /** The most rows of a table of waiting work, with or without a limit. */
  public static final int MAX_ROWS = 1_000_000;

  /**
   * The size of a table.
   *
   * @param most the rows that it has room for
   * @param usual the rows of its fixed shape
   * @param grows whether it has no limit, so that a reader must take any number of rows
   */
  public record Rows(int most, int usual, boolean grows) {
    public Rows(int most, int usual) {
      this(most, usual, false);
    }
  }

  private final Settings settings;
  private final Map<String, Integer> fixedShape;
  private List<String> resources = List.of();

  public Columns(Settings settings, Map<String, Integer> fixedShape) {
    this.settings = settings;
    this.fixedShape = fixedShape;
  }

  /** Those of this environment, which may show more or less than others of the same source. */
  public Settings settings() {
    return settings;
  }

  /** How many of those who wait the user wants to see. */
  public int queueRows() {
    return settings.integer("observation.queue", 1, 1024);
  }

  /** The rows that a setting allows, where 0 means all. An episode needs at most {@code bound}. */
  public Rows rows(String limitKey, long bound) {
    int limit = settings.integer(limitKey, 0, MAX_ROWS);
    if (limit > 0) {
      return new Rows(limit, limit);
    }
    int usual = requireNonNull(fixedShape.get(limitKey));
    return new Rows((int) Math.max(usual, Math.min(bound, MAX_ROWS)), usual, true);
  }

  /** Names the resources, for {@link ColumnTable#amounts}. */
  public void resources(List<String> names) {
    resources = names;
  }

  public List<String> resources() {
    return resources;
  }

  /** Adds a part of one row. */
  public ColumnTable row(String name, ColumnTable.Use use) {
    return add(new ColumnTable(name, List.of(), new Rows(1, 1), use, resources));
  }

  public ColumnTable table(String name, int rows, ColumnTable.Use use) {
    return table(name, new Rows(rows, rows), use);
  }

  public ColumnTable table(String name, Rows rows, ColumnTable.Use use) {
    return add(new ColumnTable(name, List.of(rows.most), rows, use, resources));
  }

  private ColumnTable add(ColumnTable grid) {
    grids.add(grid);
    return grid;
  }

  public List<ColumnTable> grids() {
    return grids;
  }

  /** The part whose rows the actions choose among. */
  public ColumnTable choices() {
    return grids.stream()
        .filter(grid -> grid.use == ColumnTable.Use.CHOICES)
        .findFirst()
        .orElseThrow();
  }

  /** Puts the parts one after another, once their columns are declared. */
  public List<Spec.Part> place() {
    List<Spec.Part> parts = new ArrayList<>();
    int offset = 0;
    for (ColumnTable grid : grids) {
      parts.add(grid.placeAt(offset));
      offset = Math.addExact(offset, parts.get(parts.size() - 1).size());
    }
    return List.copyOf(parts);
  }

  /** The parts that a list such as "queue, cluster" leaves out. */
  public List<String> partsBeyond(String wanted) {
    List<String> names = List.of(StringUtils.split(wanted.toLowerCase(Locale.ROOT), ", "));
    List<String> known = grids.stream().map(grid -> grid.name).toList();
    for (String name : names) {
      if (!known.contains(name) && !List.of("all", "action_mask").contains(name)) {
        throw Names.unknown("observation part", name, known);
      }
    }
    return grids.stream()
        .filter(
            grid ->
                grid.use == ColumnTable.Use.OPTIONAL
                    && !names.contains("all")
                    && !names.contains(grid.name))
        .map(grid -> grid.name)
        .toList();
  }
}
