package org.clustergym.internal.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;

/**
 * Carries {@link Commands} from one Python thread at a time, many times faster than a socket. Its
 * other half is _line.py, which has the same constants.
 *
 * <p>While commands follow each other closely, both sides watch one word of shared memory: Python
 * writes a command's number there, and this side overwrites it with the outcome. A side that has
 * waited long sleeps on a pipe instead. Python then knocks on it, and each knock gets one byte in
 * reply, so no wake-up can be lost, and the end of either process wakes the other.
 *
 * <p>Python also takes the pipe for a while when watching has lost more time than it saved, as it
 * does beside busy processes. To tell, it is given the time that each command took.
 */
public final class SharedMemoryChannel {
  private static final VarHandle WORD =
      MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());

  // Offsets in the shared memory. The two flags only save waiting: a stale one does no harm.
  private static final int STATE = 0;
  private static final int KNOCKED = 4;
  private static final int WATCHING = 8;
  private static final int TEXT_BYTES = 12;
  private static final int WORK_MICROS = 16;
  private static final int TEXT = 64;

  // The states, other than the number of a command that is to be run.
  private static final int DONE = 0;
  private static final int HAS_TEXT = -1;
  private static final int ASK_FOR_ANSWER = -2;

  // What a knock says, other than the number of a command. A negative number is that command too,
  // from a caller whose next one will also come with a knock.
  private static final int TELL_WHEN_DONE = 0;

  private final Commands commands;
  private final SpinWait wait = new SpinWait();
  private final ByteBuffer memory;
  private final DataInputStream knocks;
  private final OutputStream replies;
  private final Thread thread = new Thread(this::serve, "clustergym-line");
  private volatile Supplier<String> answer = () -> "";

  /** The folder holds a file and two named pipes, whose other ends Python has open. */
  SharedMemoryChannel(Commands commands, Path folder) throws IOException {
    this.commands = commands;
    Path file = folder.resolve("memory");
    memory = SharedArrays.map(file, Math.toIntExact(Files.size(file)));
    knocks =
        new DataInputStream(
            new BufferedInputStream(new FileInputStream(folder.resolve("knocks").toFile())));
    replies = new FileOutputStream(folder.resolve("replies").toFile());
  }

  void start() {
    thread.setDaemon(true);
    thread.start();
  }

  /** Gives an answer that was too long for the shared memory, or throws what the command threw. */
  public String answer() {
    return answer.get();
  }

  /** After Python has hung up, waits for the command that may still be running. */
  public void awaitEnd() throws InterruptedException {
    thread.join();
  }

  private void serve() {
    try (knocks;
        replies) {
      while (true) {
        int knock = knocks.readInt();
        WORD.setVolatile(memory, KNOCKED, 0);
        WORD.setVolatile(memory, WATCHING, knock >= 0 ? 1 : 0);
        int command = knock == TELL_WHEN_DONE ? read(STATE) : Math.abs(knock);
        if (command > 0) {
          run(command);
        }
        replies.write(1);
        if (knock >= 0) {
          watch();
        }
      }
    } catch (IOException pythonHasHungUp) {
      answer = () -> "";
    }
  }

  private void watch() {
    long since = System.nanoTime();
    while (read(KNOCKED) == 0) {
      int command = read(STATE);
      if (command > 0) {
        run(command);
        since = System.nanoTime();
      } else if (!wait.spin(since)) {
        break;
      }
    }
    WORD.setVolatile(memory, WATCHING, 0);
  }

  private int read(int offset) {
    return (int) WORD.getVolatile(memory, offset);
  }

  private void run(int command) {
    long began = System.nanoTime();
    int outcome = ASK_FOR_ANSWER;
    try {
      String text = commands.run(command);
      outcome = text.isEmpty() ? DONE : leave(text);
    } catch (RuntimeException | Error thrown) {
      answer =
          () -> {
            throw thrown;
          };
    }
    memory.putInt(
        WORK_MICROS, (int) Math.min(Integer.MAX_VALUE, (System.nanoTime() - began) / 1000));
    WORD.setVolatile(memory, STATE, outcome);
  }

  private int leave(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    if (bytes.length > memory.capacity() - TEXT) {
      answer = () -> text;
      return ASK_FOR_ANSWER;
    }
    memory.put(TEXT, bytes).putInt(TEXT_BYTES, bytes.length);
    return HAS_TEXT;
  }
}
