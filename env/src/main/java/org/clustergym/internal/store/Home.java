package org.clustergym.internal.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.internal.download.Dataset;
import org.clustergym.internal.io.Access;
import org.clustergym.internal.io.Disk;

/** The folder of trace stores: a subfolder for each name. */
public record Home(Path folder) {
  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{N}_. -]{0,99}");

  /** The {@code clustergym.home} property, else {@code $CLUSTERGYM_HOME}, else the user's cache. */
  public static Home standard() {
    String chosen = System.getProperty("clustergym.home", System.getenv("CLUSTERGYM_HOME"));
    if (chosen != null && !chosen.isBlank()) {
      return new Home(Path.of(chosen));
    }
    String cache = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
    String user = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
    return new Home(
        (cache.isBlank() ? Path.of(user, ".cache") : Path.of(cache)).resolve("clustergym"));
  }

  public List<String> names() {
    Path stores = folder.resolve("stores");
    if (!Files.isDirectory(stores)) {
      return List.of();
    }
    try (Stream<Path> folders = Files.list(stores)) {
      return folders
          .filter(store -> Files.exists(store.resolve(Manifest.FILE)))
          .map(store -> store.getFileName().toString())
          .sorted()
          .toList();
    } catch (IOException e) {
      throw Disk.failure("read", stores, e);
    }
  }

  public Manifest manifest(String name) {
    Path file = store(name).resolve(Manifest.FILE);
    if (!Files.exists(file)) {
      String format = TraceFormats.all().containsKey(name) ? name : "FORMAT";
      throw new MissingStoreException(
          "there is no trace store '%s' in %s%s. Make it with: clustergym import %s PATH --name %s%s"
              .formatted(
                  name,
                  folder,
                  names().isEmpty() ? "" : ", only " + names(),
                  format,
                  name,
                  Dataset.NAMES.contains(name) ? ", or: clustergym download " + name : ""));
    }
    return Manifest.FORMAT.read(file);
  }

  /** For files that tell of a store's single jobs or users. An empty name is synthetic data. */
  public Access accessOf(String name) {
    return name.isEmpty() ? Access.USUAL : Access.like(store(name).resolve(Manifest.FILE));
  }

  Path store(String name) {
    if (!NAME.matcher(name).matches()) {
      throw new InputException(
          "'"
              + name
              + "' cannot name a trace store. Use up to 100 letters, digits, spaces, '.', '_' and '-', starting with a letter or digit");
    }
    return folder.resolve("stores").resolve(name);
  }
}
