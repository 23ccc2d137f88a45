package org.clustergym.internal.io;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * One file's decimal mark and thousands separators. Semicolons tell of a decimal comma, and other
 * separators of a decimal point. The other mark counts as decimal only on the file's own evidence.
 */
public final class NumberStyle {
  /** A lone point or comma is matched as the decimal mark, and judged later. */
  private static final Pattern NUMBER =
      Pattern.compile(
          "(?:\\d++|\\d{1,3}(?<gap>[\\h.,])\\d{3}(?:\\k<gap>\\d{3}){0,9})"
              + "(?:(?!\\k<gap>)(?<mark>[.,])\\d++)?(?:[eE][-+]?\\d+)?\\s*[\\p{L}/]*");

  private static final Pattern THOUSANDS = Pattern.compile("[1-9]\\d{0,2}[.,]\\d{3}(?![\\d.,]).*");

  private final char separator;
  private String mark = "";
  private String doubtful = "";

  public NumberStyle(char separator) {
    this.separator = separator;
  }

  /** Whether this is a number from 0 up in some style, with or without a unit. */
  public static boolean isNumber(String text) {
    return NUMBER.matcher(text).matches() || Quantities.typed(text).isPresent();
  }

  /** The number with a decimal point and no groups; any other text as it is. */
  public String plain(String typed) {
    boolean negative = typed.startsWith("-") || typed.startsWith("−");
    return negative ? "-" + unsigned(typed.substring(1)) : unsigned(typed);
  }

  private String unsigned(String typed) {
    if (separator == ',' && isPlain(typed)) {
      return typed;
    }
    Matcher number = NUMBER.matcher(typed);
    if (!number.matches()) {
      return typed;
    }
    if (number.group("mark") != null) {
      judge(typed, number.group("mark"));
    }
    return StringUtils.replaceChars(typed, number.group("gap"), "").replace(',', '.');
  }

  private void judge(String typed, String found) {
    boolean comma = found.equals(",");
    boolean likeThousands = THOUSANDS.matcher(typed).matches();
    if (separator != ';' && comma && likeThousands && !mark.equals(",")) {
      throw Quantities.invalid(
          typed, "no comma, since it could be a decimal mark or separate thousands");
    }
    if (!mark.isEmpty() && !mark.equals(found)) {
      throw Quantities.invalid(
          typed, "the decimal mark '" + mark + "' as above, and no thousands separator");
    }
    if (!likeThousands || (separator == ';' && !comma && mark.isEmpty())) {
      doubtful = likeThousands ? typed : "";
    }
    mark = separator == ',' ? "" : found;
  }

  /** A number such as 36.000 that was read as 36, with nothing since to bear that out; or "". */
  String doubtful() {
    return doubtful;
  }

  /** Spares most fields of a large trace the pattern. */
  private static boolean isPlain(String text) {
    int points = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      points += c == '.' ? 1 : c == ',' || c == ' ' || c > 127 ? 2 : 0;
    }
    return points < 2;
  }
}
