package org.clustergym.internal.board;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A ranking as text. The terminal, the page, Markdown and LaTeX all show these same cells.
 *
 * @param notes a line for each entry that has no score
 */
public record Sheet(String title, List<Column> columns, List<Line> lines, List<String> notes) {
  /**
   * {@code key} is its name in {@code --columns}. A {@code brief} one is among those for a paper.
   */
  public record Column(String key, String title, boolean brief) {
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

  /** The header, then a row for each entry. */
  public List<List<String>> rows() {
    return Stream.concat(
            Stream.of(columns.stream().map(Column::title).toList()),
            lines.stream().map(line -> line.cells.stream().map(Cell::whole).toList()))
        .toList();
  }
}
