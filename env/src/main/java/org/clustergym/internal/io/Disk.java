package org.clustergym.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Locale;
import java.util.Objects;
import java.util.UUID;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.input.BOMInputStream;
import org.clustergym.InputException;

/** Opening, replacing and locking files, with errors that name the file. */
public final class Disk {
  private Disk() {}

  /**
   * Opens text, gzipped if the name says so; in the {@link Encoding} unless a byte-order mark says
   * otherwise.
   */
  public static Reader openText(Path file) throws IOException {
    InputStream bytes = Files.newInputStream(file);
    try {
      boolean gzipped = file.toString().toLowerCase(Locale.ROOT).endsWith(".gz");
      BOMInputStream text =
          BOMInputStream.builder()
              .setInputStream(gzipped ? new GZIPInputStream(bytes, 1 << 16) : bytes)
              .setByteOrderMarks(
                  ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
              .get();
      return new InputStreamReader(
          text, Objects.requireNonNullElse(text.getBOMCharsetName(), Encoding.current().name()));
    } catch (IOException e) {
      bytes.close();
      throw e;
    }
  }

  /** Tells from a file's text whether it is of some kind. */
  public interface Kind {
    boolean recognises(Reader text) throws IOException;
  }

  /** Refuses a path that holds anything but nothing, an empty file or a file of this kind. */
  public static void requireReplaceable(Path file, String kindName, Kind kind) {
    try {
      if (!Files.exists(file)) {
        return;
      }
      if (Files.isRegularFile(file)) {
        try (Reader text =
            new InputStreamReader(BOMInputStream.builder().setPath(file).get(), UTF_8)) {
          if (Files.size(file) == 0 || kind.recognises(text)) {
            return;
          }
        }
      }
    } catch (IOException e) {
      throw failure("read", file, e);
    }
    throw new InputException(
        "%s exists and is not %s, so it is not replaced. Choose another path, or remove it"
            .formatted(file, kindName));
  }

  /**
   * Replaces a file in one step: a crash leaves the old content or the new, never a part. The new
   * file is no more readable than the old, and a link to the old one leads to it.
   */
  public static void replace(Path named, byte[] content) {
    replace(named, content, Access.USUAL);
  }

  /** The same, for a file that must allow no more than this. */
  public static void replace(Path named, byte[] content, Access access) {
    replace(named, access, out -> out.write(content));
  }

  /** The same, for content that is too large to hold in memory. */
  static void replace(Path named, Access access, IOConsumer<OutputStream> content) {
    try {
      boolean exists = Files.exists(named);
      Path file = exists ? named.toRealPath() : named;
      Path beside =
          file.resolveSibling("." + file.getFileName() + "." + UUID.randomUUID() + ".tmp");
      try {
        Files.createDirectories(file.toAbsolutePath().getParent());
        Files.createFile(beside);
        try (FileChannel out = FileChannel.open(beside, StandardOpenOption.WRITE)) {
          access.limit(beside, exists ? file : beside);
          content.accept(Channels.newOutputStream(out));
          out.force(true);
        }
        Files.move(beside, file, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(beside);
      }
    } catch (IOException e) {
      throw failure("write", named, e);
    }
  }

  /** Lets only its owner into a file or folder. */
  public static void makePrivate(Path path) throws IOException {
    Files.setPosixFilePermissions(
        path, PosixFilePermissions.fromString(Files.isDirectory(path) ? "rwx------" : "rw-------"));
  }

  /** Takes a folder for this writer alone, until the result is closed or the process ends. */
  public static Closeable lock(Path folder, String whenTaken) throws IOException {
    Files.createDirectories(folder);
    FileChannel channel =
        FileChannel.open(
            folder.resolve(".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    try {
      if (channel.tryLock() == null) {
        throw new OverlappingFileLockException();
      }
      return channel;
    } catch (OverlappingFileLockException e) {
      channel.close();
      throw new InputException(whenTaken, e);
    }
  }

  /** A file packaged under {@code org/clustergym/}. */
  public static String resource(String name) {
    try {
      return IOUtils.resourceToString("org/clustergym/" + name, UTF_8, Disk.class.getClassLoader());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The version of ClusterGym. */
  public static String productVersion() {
    return resource("version.txt").strip();
  }

  /** For a read that had come to this line. */
  static InputException readFailure(Path file, long line, IOException e) {
    return e instanceof EOFException || e instanceof ZipException
        ? new InputException(
            "%s:%d: the gzip data is cut short or damaged at or after this line. Download the file again"
                .formatted(file, line),
            e)
        : failure("read", file, e);
  }

  public static InputException failure(String verb, Path file, IOException e) {
    String cause = String.valueOf(e.getMessage());
    if (e instanceof NoSuchFileException) {
      cause = "it does not exist. Check the path";
    } else if (e instanceof AccessDeniedException) {
      cause = "permission denied";
    } else if (e instanceof FileAlreadyExistsException) {
      cause = e.getMessage() + " is a file, where a folder is needed";
    }
    return new InputException("cannot " + verb + " " + file + ": " + cause, e);
  }

  /**
   * Refuses to replace a file whose start lacks this mark, which all of our own of its kind have.
   */
  public static void requireMarked(Path file, String kindName, String mark) {
    requireReplaceable(
        file,
        kindName,
        text -> {
          char[] start = new char[1024];
          return new String(start, 0, IOUtils.read(text, start)).contains(mark);
        });
  }
}
