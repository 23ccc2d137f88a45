package org.clustergym.internal.util;

import java.io.File;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.function.Function;
import java.util.stream.Stream;
import org.clustergym.InputException;

/**
 * Finds what is offered by name: our own, and users' on the class path or in {@code
 * $CLUSTERGYM_CLASSPATH}.
 */
public final class Providers {
  /** By parent, so that a user's class is loaded once, however often it is looked up. */
  private static final Map<ClassLoader, ClassLoader> LOADERS = new HashMap<>();

  private Providers() {}

  /** The built-in providers, then a new instance of each that a user has listed. */
  public static <T> Map<String, T> byName(
      Class<T> type, List<? extends T> builtIn, Function<T, String> nameOf) {
    Map<String, T> named = new LinkedHashMap<>();
    Stream.concat(builtIn.stream(), listed(type).stream())
        .forEach(
            provider -> {
              T other = named.put(nameOf.apply(provider), provider);
              if (other != null) {
                throw new InputException(
                    "%s and %s are both named '%s'. Rename your own"
                        .formatted(
                            other.getClass().getName(),
                            provider.getClass().getName(),
                            nameOf.apply(provider)));
              }
            });
    return named;
  }

  /** The provider of this name, or an error that says how to add one. */
  public static <T> T named(String kind, String name, Class<T> type, Map<String, T> providers) {
    T provider = providers.get(name);
    if (provider == null) {
      throw new InputException(
          "%s. List one of your own in META-INF/services/%s, in CLUSTERGYM_CLASSPATH"
              .formatted(
                  Names.unknown(kind, name, providers.keySet()).getMessage(), type.getName()));
    }
    return provider;
  }

  /** A new instance of each that is listed, ours included. */
  public static <T> List<T> listed(Class<T> type) {
    try {
      return ServiceLoader.load(type, loader()).stream().map(ServiceLoader.Provider::get).toList();
    } catch (ServiceConfigurationError e) {
      throw new InputException(
          e.getMessage() + ". Check the class and its line in META-INF/services", e);
    }
  }

  private static synchronized ClassLoader loader() {
    ClassLoader parent = Thread.currentThread().getContextClassLoader();
    String entries = System.getenv().getOrDefault("CLUSTERGYM_CLASSPATH", "");
    URL[] urls =
        Arrays.stream(entries.split(File.pathSeparator, 0))
            .filter(entry -> !entry.isBlank())
            .map(Providers::url)
            .toArray(URL[]::new);
    return urls.length == 0
        ? parent
        : LOADERS.computeIfAbsent(parent, unused -> new URLClassLoader(urls, parent));
  }

  private static URL url(String entry) {
    if (!Files.exists(Path.of(entry))) {
      throw new InputException("CLUSTERGYM_CLASSPATH names " + entry + ", which does not exist");
    }
    try {
      return Path.of(entry).toUri().toURL();
    } catch (MalformedURLException e) {
      throw new UncheckedIOException(e);
    }
  }
}
