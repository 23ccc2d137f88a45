package org.clustergym.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;

/**
 * The encoding of the files of an import. Bytes that are not valid in it all decode to one
 * character, so two names could become one. A reader refuses a field that it uses if that has
 * happened to it.
 */
public final class Encoding {
  private static final char REPLACEMENT = '\uFFFD';

  /** It holds for every file that a format opens, a user's own format included. */
  private static final ThreadLocal<Charset> CURRENT = ThreadLocal.withInitial(() -> UTF_8);

  private Encoding() {}

  /** Runs a reader, for which {@link Disk#openText} takes files to be in this encoding. */
  public static void during(Charset charset, Runnable reader) {
    CURRENT.set(charset);
    try {
      reader.run();
    } finally {
      CURRENT.remove();
    }
  }

  static Charset current() {
    return CURRENT.get();
  }

  public static boolean isDecoded(String field) {
    return field.indexOf(REPLACEMENT) < 0;
  }

  /** Returns the field. {@code error} puts the file and line before a cause and its fix. */
  public static String requireDecoded(String field, Function<String, InputException> error) {
    if (!isDecoded(field)) {
      throw error.apply(
          "'%s' is not valid %s. Save the file as UTF-8, or import it with its encoding, as in --encoding latin1"
              .formatted(StringUtils.abbreviate(field, 64), current().name()));
    }
    return field;
  }
}
