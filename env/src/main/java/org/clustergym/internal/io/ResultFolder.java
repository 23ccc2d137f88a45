package org.clustergym.internal.io;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** Files that belong together, in a folder that may also hold the user's own. */
public final class ResultFolder {
  private record Move(Path from, Path to) {}

  private ResultFolder() {}

  /**
   * Replaces the results whole or not at all. All are written to a private folder first. Then the
   * old ones move out before any new one moves in, so the two are never side by side.
   *
   * @param obsolete earlier results that go even if nothing takes their place
   * @param writer writes the new results into the empty folder that it is given
   */
  public static void replace(
      Path folder, Access access, List<Path> obsolete, Consumer<Path> writer) {
    try {
      boolean isNew = !Files.exists(folder);
      Files.createDirectories(folder);
      Path scratch = Files.createTempDirectory(folder, ".writing");
      try {
        Path fresh = Files.createDirectory(scratch.resolve("new"));
        writer.accept(fresh);
        swap(folder, access, obsolete, fresh);
        if (isNew) {
          access.limit(folder, folder);
        }
      } finally {
        FileUtils.deleteQuietly(scratch.toFile());
        if (isNew && FileUtils.isEmptyDirectory(folder.toFile())) {
          Files.delete(folder);
        }
      }
    } catch (IOException e) {
      throw Disk.failure("write", folder, e);
    }
  }

  private static void swap(Path folder, Access access, List<Path> obsolete, Path fresh)
      throws IOException {
    List<Move> arrivals;
    try (Stream<Path> written = Files.walk(fresh)) {
      arrivals =
          written
              .filter(Files::isRegularFile)
              .map(file -> new Move(file, folder.resolve(fresh.relativize(file))))
              .toList();
    }
    for (Move move : arrivals) {
      access.limit(move.from, Files.isRegularFile(move.to) ? move.to : move.from);
      Files.createDirectories(move.to.getParent());
    }
    Deque<Move> made = new ArrayDeque<>();
    try {
      for (Path old : Stream.concat(obsolete.stream(), arrivals.stream().map(Move::to)).toList()) {
        if (Files.exists(old, NOFOLLOW_LINKS) && !Files.isDirectory(old, NOFOLLOW_LINKS)) {
          make(new Move(old, fresh.resolveSibling("old-" + made.size())), made);
        }
      }
      for (Move move : arrivals) {
        make(move, made);
      }
    } catch (IOException e) {
      for (Move move : made) {
        Files.move(move.to, move.from, ATOMIC_MOVE);
      }
      throw e;
    }
  }

  private static void make(Move move, Deque<Move> made) throws IOException {
    Files.move(move.from, move.to, ATOMIC_MOVE);
    made.push(move);
  }
}
