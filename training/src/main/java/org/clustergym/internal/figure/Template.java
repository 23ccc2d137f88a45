package org.clustergym.internal.figure;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.text.StringEscapeUtils;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.io.Json;

/** A page that stands alone, made from the packaged files under {@code report/}. */
public final class Template {
  private static final Pattern SLOT = Pattern.compile("/\\*\\[([\\w.]+)]\\*/");

  private Template() {}

  /**
   * Fills each slot with the text given for it, or else with the packaged file of its name. It is
   * done in one pass, so that no name in a text can pass for a slot.
   */
  public static String fill(String template, Map<String, String> texts) {
    return SLOT.matcher(Disk.resource("report/" + template))
        .replaceAll(
            slot ->
                Matcher.quoteReplacement(
                    texts.containsKey(slot.group(1))
                        ? texts.get(slot.group(1))
                        : Disk.resource("report/" + slot.group(1))));
  }

  /** Text for HTML. */
  public static String escaped(String text) {
    return StringEscapeUtils.escapeXml10(text);
  }

  /** JSON for a script element. With no less-than sign, it cannot end that element. */
  public static String data(Object value) {
    return Json.line(value).replace("<", "\\u003c");
  }
}
