package org.clustergym.internal.board;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A ranking as text. The terminal, the page, Markdown and LaTeX all show these same cells.
 *
 * @param notes a line for each entry that has no score
 */
public record Sheet(String title, List<Column> columns, List<Line> lines, List<String> notes) {
  /** Among the keys of columns, it stands for every one. */
  static final String ALL = "all";

  /** The rank and the policy, which every choice of columns has. */
  private static final int LEADING = 2;

  /**
   * A heading.
   *
   * @param key its name in {@code --columns}
   * @param chosen whether the page begins with it. At first these are few enough for a paper
   */
  public record Column(String key, String title, boolean chosen) {
    public Column {
      title = plain(title);
    }
  }

  public record Line(Board.Kind kind, List<Cell> cells) {}

  /**
   * A figure or a name.
   *
   * @param note an interval or a remark, or empty
   * @param order what the column sorts by, or null for the text
   */
  public record Cell(String text, String note, @Nullable Double order) {
    static final Cell EMPTY = new Cell("", "", null);

    public Cell {
      text = plain(text);
      note = plain(note);
    }

    private String whole() {
      return note.isEmpty() ? text : text + " (" + note + ")";
    }
  }

  public Sheet {
    title = plain(title);
    notes = notes.stream().map(Sheet::plain).toList();
  }

  /** Control characters would steer a terminal, or break a row. */
  static String plain(String text) {
    return text.replaceAll("[\\p{Cc}\\p{Cf}]+", " ");
  }

  /** With these columns as the chosen ones, unless there are none. */
  Sheet choosing(List<String> keys) {
    List<Column> marked =
        columns.stream()
            .map(
                each ->
                    new Column(
                        each.key,
                        each.title,
                        columns.indexOf(each) < LEADING
                            || keys.contains(each.key)
                            || keys.contains(ALL)))
            .toList();
    return keys.isEmpty() ? this : new Sheet(title, marked, lines, notes);
  }

  /** With only the chosen columns. */
  Sheet narrowed() {
    List<Integer> kept =
        IntStream.range(0, columns.size()).filter(i -> columns.get(i).chosen).boxed().toList();
    return new Sheet(
        title,
        kept.stream().map(columns::get).toList(),
        lines.stream()
            .map(line -> new Line(line.kind, kept.stream().map(line.cells::get).toList()))
            .toList(),
        notes);
  }

  /** With only these columns, or with all if there are none. */
  public Sheet only(List<String> keys) {
    return keys.isEmpty() ? this : choosing(keys).narrowed();
  }

  /** The header, then a row for each entry. */
  public List<List<String>> rows() {
    return Stream.concat(
            Stream.of(columns.stream().map(Column::title).toList()),
            lines.stream().map(line -> line.cells.stream().map(Cell::whole).toList()))
        .toList();
  }
}
