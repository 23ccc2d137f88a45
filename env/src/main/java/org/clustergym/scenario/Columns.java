package org.clustergym.scenario;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;
import org.clustergym.Internal;
import org.clustergym.internal.util.Names;

/** The observation's named parts, which a scenario declares when it is opened. */
public final class Columns implements StateCopy.Fixed {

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
    /** Exactly so many. */
    public static Rows of(int count) {
      return new Rows(count, count, false);
    }
  }

  private final Settings settings;
  private final Map<String, Integer> fixedShape;
  private List<String> resources = List.of();

  private float[] values = {};
  private boolean jumped;

  @Internal
  public Columns(Settings settings, Map<String, Integer> fixedShape) {
    this.settings = settings;
    this.fixedShape = fixedShape;
  }

  /** Those of this environment, which may show more or less than others of the same source. */
  public Settings settings() {
    return settings;
  }

  /**
   * The rows that one of the settings of {@link EpisodeSource#fixedShape} allows, where 0 means
   * all. An episode needs at most {@code bound}.
   */
  public Rows rows(String limitKey, long bound) {
    int limit = settings.integer(limitKey, 0, MAX_ROWS);
    if (limit > 0) {
      return Rows.of(limit);
    }
    int usual = requireNonNull(fixedShape.get(limitKey));
    return new Rows((int) Math.max(usual, Math.min(bound, MAX_ROWS)), usual, true);
  }

  /** Names what the cluster has to give, such as "processors". Call it before adding a part. */
  public void resources(List<String> names) {
    resources = names;
  }

  @Internal
  public List<String> resources() {
    return resources.isEmpty() ? List.of(choices().name()) : resources;
  }

  /** Adds a part of one row. */
  public ColumnTable row(String name, ColumnTable.Use use) {
    return add(new ColumnTable(name, true, Rows.of(1), use, resources));
  }

  /** Adds a part of so many rows. */
  public ColumnTable table(String name, int rows, ColumnTable.Use use) {
    return table(name, Rows.of(rows), use);
  }

  /** Adds a part whose number of rows may grow. */
  public ColumnTable table(String name, Rows rows, ColumnTable.Use use) {
    return add(new ColumnTable(name, false, rows, use, resources));
  }

  private ColumnTable add(ColumnTable grid) {
    if (grid.name().equals("action_mask")
        || grids.stream()
            .anyMatch(
                other ->
                    other.name().equals(grid.name())
                        || (other.use == grid.use && grid.use == ColumnTable.Use.CHOICES))) {
      throw new InputException(
          "the observation cannot also have the part '%s'. Each part needs a name of its own, and only one holds the choices"
              .formatted(grid.name()));
    }
    grids.add(grid);
    return grid;
  }

  @Internal
  public List<ColumnTable> grids() {
    return grids;
  }

  /** A part that has been added. */
  @Internal
  public ColumnTable part(String name) {
    return grids.stream().filter(grid -> grid.name().equals(name)).findFirst().orElseThrow();
  }

  /** The part whose rows the actions choose among. */
  public ColumnTable choices() {
    return grids.stream()
        .filter(grid -> grid.use == ColumnTable.Use.CHOICES)
        .findFirst()
        .orElseThrow(
            () ->
                new InputException(
                    "the scenario declares no choices. Add a table with Use.CHOICES"));
  }

  /** Says that a formula with these names is all that reads. One that is no column is a feature. */
  @Internal
  public void readOnly(Set<String> names) {
    if (!grids.stream()
        .flatMap(grid -> grid.readOnly(names).stream())
        .toList()
        .containsAll(names)) {
      grids.forEach(ColumnTable::readAll);
    }
  }

  /** Gives the parts their storage, which is as long as {@link #place} has said. */
  @Internal
  public void bind(float[] storage) {
    values = storage;
    grids.forEach(grid -> grid.bind(storage));
  }

  @Internal
  public float[] values() {
    return values;
  }

  /** Whether a reset or a restore has come since the last update, so that no value can be kept. */
  public boolean jumped() {
    return jumped;
  }

  @Internal
  public void setJumped(boolean jumped) {
    this.jumped = jumped;
  }

  /** Puts the parts one after another, once their columns are declared. */
  @Internal
  public List<ColumnTable> place() {
    int offset = 0;
    for (ColumnTable grid : grids) {
      offset = grid.placeAt(offset);
    }
    return grids;
  }

  /** The parts that a list such as "queue, cluster" leaves out. */
  @Internal
  public List<String> partsBeyond(String wanted) {
    List<String> names = List.of(StringUtils.split(wanted.toLowerCase(Locale.ROOT), ", "));
    List<String> known = grids.stream().map(ColumnTable::name).toList();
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
                    && !names.contains(grid.name()))
        .map(ColumnTable::name)
        .toList();
  }
}
