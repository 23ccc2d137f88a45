package org.clustergym.scenario;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ClassUtils;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.clustergym.Internal;
import org.jspecify.annotations.Nullable;

/**
 * A copy of every field, array and collection that an object leads to, which can be put back into
 * those same objects. So no scenario or reward has to list its state, and none can forget a field.
 */
public final class StateCopy {
  /**
   * Marks what does not change during an episode, or is no part of its state. The copy stops there.
   */
  public interface Fixed {}

  private static final ClassValue<List<Field>> FIELDS =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          return FieldUtils.getAllFieldsList(type).stream()
              .filter(field -> !Modifier.isStatic(field.getModifiers()))
              .toList();
        }
      };

  private final List<Runnable> restorers = new ArrayList<>();

  private StateCopy() {}

  /** Empty if the object leads to one that cannot be copied, such as a user's {@code Random}. */
  @Internal
  public static Optional<StateCopy> of(Object root) {
    StateCopy copy = new StateCopy();
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Object> pending = new ArrayDeque<>(List.of(root));
    Consumer<@Nullable Object> follow =
        next -> {
          if (next != null && !isConstant(next) && seen.add(next)) {
            pending.add(next);
          }
        };
    while (!pending.isEmpty()) {
      if (!copy.save(pending.remove(), follow)) {
        return Optional.empty();
      }
    }
    return Optional.of(copy);
  }

  @Internal
  public void restore() {
    restorers.forEach(Runnable::run);
  }

  private static boolean isConstant(Object value) {
    return value instanceof Fixed
        || value instanceof String
        || value instanceof Enum
        || value instanceof BigDecimal
        || ClassUtils.isPrimitiveWrapper(value.getClass());
  }

  @SuppressWarnings("unchecked") // Each collection only gets back what it held.
  private boolean save(Object value, Consumer<@Nullable Object> follow) {
    if (value.getClass().isArray()) {
      int length = Array.getLength(value);
      Object saved = Array.newInstance(value.getClass().getComponentType(), length);
      System.arraycopy(value, 0, saved, 0, length);
      restorers.add(() -> System.arraycopy(saved, 0, value, 0, length));
      if (value instanceof Object[] items) {
        Arrays.stream(items).forEach(follow);
      }
    } else if (value instanceof BitSet bits) {
      BitSet saved = (BitSet) bits.clone();
      putBack(() -> bits.equals(saved), bits::clear, () -> bits.or(saved));
    } else if (value instanceof Optional<?> optional) {
      optional.ifPresent(follow);
    } else if (value instanceof Map<?, ?> map) {
      Object[] keys = map.keySet().toArray();
      Object[] values = map.values().toArray();
      putBack(
          () -> holds(map.keySet(), keys) && holds(map.values(), values),
          map::clear,
          () ->
              IntStream.range(0, keys.length)
                  .forEach(i -> ((Map<Object, Object>) map).put(keys[i], values[i])));
      follow.accept(keys);
      follow.accept(values);
    } else if (value instanceof Collection<?> items) {
      Object[] saved = items.toArray();
      putBack(
          () -> holds(items, saved),
          items::clear,
          () -> Collections.addAll((Collection<Object>) items, saved));
      Arrays.stream(saved).forEach(follow);
    } else {
      return FIELDS.get(value.getClass()).stream().allMatch(field -> save(value, field, follow));
    }
    return true;
  }

  /**
   * Leaves alone what has not changed, since that may be unmodifiable, or shared between threads.
   */
  private void putBack(BooleanSupplier unchanged, Runnable clear, Runnable fill) {
    restorers.add(
        () -> {
          if (!unchanged.getAsBoolean()) {
            clear.run();
            fill.run();
          }
        });
  }

  @SuppressWarnings("ReferenceEquality") // An equal object would not have its fields put back.
  private static boolean holds(Collection<?> items, Object[] saved) {
    Iterator<?> each = items.iterator();
    return items.size() == saved.length
        && Arrays.stream(saved).allMatch(item -> each.next() == item);
  }

  private boolean save(Object owner, Field field, Consumer<@Nullable Object> follow) {
    // The JDK's classes are left alone even where they are open, as some hold more than their
    // fields.
    if (field.getDeclaringClass().getName().startsWith("java.") || !field.trySetAccessible()) {
      return false;
    }
    try {
      Object saved = field.get(owner);
      follow.accept(saved);
      if (!Modifier.isFinal(field.getModifiers())) {
        restorers.add(() -> set(owner, field, saved));
      }
      return true;
    } catch (IllegalAccessException e) {
      throw new AssertionError(e);
    }
  }

  private static void set(Object owner, Field field, @Nullable Object value) {
    try {
      field.set(owner, value);
    } catch (IllegalAccessException e) {
      throw new AssertionError(e);
    }
  }
}
