package org.clustergym.internal.store;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.UUID;
import org.apache.commons.io.file.PathUtils;
import org.clustergym.InputException;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.io.Encoding;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.trace.Digested;
import org.clustergym.internal.trace.ImportOptions;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.Progress;
import org.clustergym.trace.TraceFormat;

/**
 * Makes a store. The data goes under a new name and the manifest is replaced last, so an import
 * that fails or is killed leaves an earlier store of that name whole.
 */
public final class Importer {
  private static final String SCRATCH = "importing";
  private static final String DATA_SUFFIX = ".cmap";

  private Importer() {}

  /** Unless {@code replace} is set, a store of this name must be absent or hold the same data. */
  public static Manifest run(
      String formatName,
      Path source,
      ImportOptions options,
      Home home,
      String name,
      boolean replace,
      Progress progress) {
    TraceFormat format = TraceFormats.named(formatName);
    Path store = home.store(name);
    Path scratch = store.resolve(SCRATCH);
    try (Closeable lock =
        Disk.lock(
            store, "another import is writing the store '" + name + "'. Wait for it to end")) {
      try {
        Disk.makePrivate(store);
        delete(scratch);
        Files.createDirectory(scratch);
        StoreBuilder builder = new StoreBuilder(scratch, format, options, progress);
        Encoding.during(options.encoding(), () -> format.read(source, builder));
        for (Table table : format.required()) {
          if (builder.rows(table) == 0 && builder.document().isEmpty()) {
            throw new InputException(
                source + " has no rows of " + table.key() + ". Check that its files are whole");
          }
        }
        Path data = scratch.resolve(UUID.randomUUID() + DATA_SUFFIX);
        Manifest manifest = builder.build(data, formatName).with(DataFile.checksums(data));
        if (!replace && differsOnlyInLayout(home, name, builder, manifest)) {
          // Older runs and snapshots know the trace by the text that the earlier store holds.
          return home.manifest(name);
        } else if (!replace) {
          requireSameData(store, name, manifest);
        }
        Disk.makePrivate(data);
        Files.move(data, store.resolve(manifest.dataFile()), StandardCopyOption.ATOMIC_MOVE);
        Json.write(store.resolve(Manifest.FILE), Manifest.FORMAT.toJson(manifest));
        Disk.makePrivate(store.resolve(Manifest.FILE));
        deleteOtherData(store, manifest.dataFile());
        return manifest;
      } finally {
        delete(scratch);
      }
    } catch (IOException e) {
      throw Disk.failure("write", store, e);
    }
  }

  private static boolean differsOnlyInLayout(
      Home home, String name, StoreBuilder builder, Manifest made) {
    try {
      return builder.document().orElse("") instanceof Digested document
          && !home.manifest(name).fingerprint().equals(made.fingerprint())
          && TraceStore.open(home, name)
              .document(document.getClass())
              .digest()
              .equals(document.digest());
    } catch (InputException absentOrUnreadable) {
      return false;
    }
  }

  private static void requireSameData(Path store, String name, Manifest made) {
    Path file = store.resolve(Manifest.FILE);
    if (!Files.exists(file)) {
      return;
    }
    String objection;
    try {
      Manifest earlier = Manifest.FORMAT.read(file);
      if (earlier.fingerprint().equals(made.fingerprint())
          && List.of("", made.detailsFingerprint()).contains(earlier.detailsFingerprint())) {
        return;
      }
      objection =
          "holds other data (%,d rows of %s)".formatted(earlier.rows(), earlier.traceFormat());
    } catch (InputException unreadable) {
      objection = "has a manifest that this release cannot read";
    }
    throw new InputException(
        "the store '%s' %s. Choose another --name, or add --replace to delete it"
            .formatted(name, objection));
  }

  private static void deleteOtherData(Path store, String kept) throws IOException {
    try (var files = Files.newDirectoryStream(store, "*" + DATA_SUFFIX)) {
      for (Path file : files) {
        if (!file.endsWith(kept)) {
          Files.delete(file);
        }
      }
    }
  }

  private static void delete(Path folder) throws IOException {
    if (Files.exists(folder)) {
      PathUtils.deleteDirectory(folder);
    }
  }
}
