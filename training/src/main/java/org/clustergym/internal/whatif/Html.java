package org.clustergym.internal.whatif;

import java.util.List;
import org.clustergym.internal.figure.Template;

/** The body of a page. Only {@link #append} takes markup, and all else stays text. */
final class Html {
  private final StringBuilder html = new StringBuilder();

  void append(String markup) {
    html.append(markup);
  }

  @Override
  public String toString() {
    return html.toString();
  }

  void table(Tables.Table table) {
    if (table.rows().isEmpty()) {
      return;
    }
    html.append("<div class=\"scroll\"><table><thead><tr>");
    table.header().forEach(cell -> text("th", "", cell));
    html.append("</tr></thead>\n");
    for (Tables.Row row : table.rows()) {
      html.append(row.bad() ? "<tr class=\"bad\">" : "<tr>");
      row.cells().forEach(cell -> text("td", "", cell));
      html.append("</tr>\n");
    }
    html.append("</table></div>\n");
  }

  void list(List<String> items) {
    if (!items.isEmpty()) {
      html.append("<ul>");
      items.forEach(item -> text("li", "", item));
      html.append("</ul>\n");
    }
  }

  void text(String tag, String style, String text) {
    html.append('<').append(tag).append(style.isEmpty() ? ">" : " class=\"" + style + "\">");
    html.append(Template.escaped(text)).append("</").append(tag).append('>');
  }
}
