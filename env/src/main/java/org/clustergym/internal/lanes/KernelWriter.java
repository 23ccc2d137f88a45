package org.clustergym.internal.lanes;

import static org.objectweb.asm.Opcodes.AALOAD;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.ASTORE;
import static org.objectweb.asm.Opcodes.CHECKCAST;
import static org.objectweb.asm.Opcodes.FALOAD;
import static org.objectweb.asm.Opcodes.FASTORE;
import static org.objectweb.asm.Opcodes.FLOAD;
import static org.objectweb.asm.Opcodes.FSTORE;
import static org.objectweb.asm.Opcodes.GETSTATIC;
import static org.objectweb.asm.Opcodes.GOTO;
import static org.objectweb.asm.Opcodes.IADD;
import static org.objectweb.asm.Opcodes.IF_ICMPGE;
import static org.objectweb.asm.Opcodes.ILOAD;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.INVOKEVIRTUAL;
import static org.objectweb.asm.Opcodes.ISTORE;
import static org.objectweb.asm.Opcodes.RETURN;
import static org.objectweb.asm.Opcodes.V17;

import java.lang.invoke.MethodHandles;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/**
 * Fuses {@link Operator}s into one loop, as a class of its own. A decision has few rows, so a loop
 * for each operator would spend most of its time starting and storing.
 *
 * <p>Each method that makes a value returns the number of the local variable that holds it.
 */
public final class KernelWriter {
  /** With more operators the JIT would stop inlining, and put the vectors on the heap. */
  public static final int MOST_OPERATORS = 24;

  private static final String API = "jdk/incubator/vector/";
  private static final String FLOATS = API + "FloatVector";
  private static final String INTS = API + "IntVector";
  private static final String VECTOR = "L" + API + "Vector;";
  private static final String MASK = "L" + API + "VectorMask;";
  private static final String SPECIES = "L" + API + "VectorSpecies;";
  private static final String CONVERSION = "L" + API + "VectorOperators$Conversion;";
  private static final String GIVES_FLOATS = ")L" + FLOATS + ";";

  // The local variables of Kernel.run.
  private static final int SLOTS = 1;
  private static final int OBSERVED = 2;
  private static final int ROWS = 3;
  private static final int LANES = 4;
  private static final int ROW = 5;

  /** By their bytecode, so that all environments and threads share what the JIT has compiled. */
  private static final Map<ByteBuffer, Kernel> MADE = new ConcurrentHashMap<>();

  private final boolean vectors;
  private final ClassWriter type = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
  private final MethodVisitor code;
  private final Label loop = new Label();
  private final Label end = new Label();
  private int lastLocal = ROW;

  /** For the vector form, or the plain one. */
  public KernelWriter(boolean vectors) {
    this.vectors = vectors;
    String parent = Type.getInternalName(Kernel.class);
    type.visit(V17, 0, parent + (vectors ? "OfVectors" : "OfFloats"), null, parent, null);
    MethodVisitor constructor = type.visitMethod(0, "<init>", "()V", null, null);
    constructor.visitVarInsn(ALOAD, 0);
    constructor.visitMethodInsn(INVOKESPECIAL, parent, "<init>", "()V", false);
    constructor.visitInsn(RETURN);
    constructor.visitMaxs(0, 0);
    code = type.visitMethod(ACC_PUBLIC, "run", "([[F[FII)V", null, null);
    code.visitLdcInsn(0);
    code.visitVarInsn(ISTORE, ROW);
    code.visitLabel(loop);
    code.visitVarInsn(ILOAD, ROW);
    code.visitVarInsn(ILOAD, ROWS);
    code.visitJumpInsn(IF_ICMPGE, end);
  }

  public int constant(float value) {
    pushAll(() -> code.visitLdcInsn(value));
    return keep();
  }

  /** The number of a slot that all rows share. */
  public int shared(int slot) {
    pushAll(
        () -> {
          pushSlot(slot);
          code.visitLdcInsn(0);
          code.visitInsn(FALOAD);
        });
    return keep();
  }

  public int observed(int offset) {
    pushAll(
        () -> {
          code.visitVarInsn(ALOAD, OBSERVED);
          code.visitLdcInsn(offset);
          code.visitInsn(FALOAD);
        });
    return keep();
  }

  public int column(int slot) {
    if (vectors) {
      pushSpecies();
      pushPlace(slot);
      code.visitMethodInsn(
          INVOKESTATIC, FLOATS, "fromArray", "(" + SPECIES + "[FI" + GIVES_FLOATS, false);
    } else {
      pushPlace(slot);
      code.visitInsn(FALOAD);
    }
    return keep();
  }

  public int apply(Operator operator, int... operands) {
    if (vectors) {
      for (String word : operator.vectorForm.split(" ", 0)) {
        write(word, operands);
      }
    } else {
      for (int operand : operands) {
        code.visitVarInsn(FLOAD, operand);
      }
      code.visitMethodInsn(
          INVOKESTATIC,
          Type.getInternalName(Operator.class),
          operator.name().toLowerCase(Locale.ROOT),
          "(" + "F".repeat(operands.length) + ")F",
          false);
    }
    return keep();
  }

  /** Calls the API itself, whose methods the JIT must inline. A helper of ours it might not. */
  private void write(String word, int[] operands) {
    switch (word) {
      case "x" -> code.visitVarInsn(ALOAD, operands[0]);
      case "y" -> code.visitVarInsn(ALOAD, operands[1]);
      case "z" -> code.visitVarInsn(ALOAD, operands[2]);
      case "add", "sub", "mul", "div" -> call(FLOATS, word, "(" + VECTOR + GIVES_FLOATS);
      case "sqrt", "abs" -> call(FLOATS, word, "(" + GIVES_FLOATS);
      case "lt", "eq" -> call(FLOATS, word, "(" + VECTOR + ")" + MASK);
      case "blend" -> call(FLOATS, word, "(" + VECTOR + MASK + GIVES_FLOATS);
      case "bitsAboveOne" -> {
        call(FLOATS, "reinterpretAsInts", "()L" + INTS + ";");
        code.visitLdcInsn(Operator.ONE);
        call(INTS, "sub", "(I)L" + INTS + ";");
        code.visitFieldInsn(GETSTATIC, API + "VectorOperators", "I2F", CONVERSION);
        code.visitLdcInsn(0);
        call(INTS, "convert", "(" + CONVERSION + "I)" + VECTOR);
        code.visitTypeInsn(CHECKCAST, FLOATS);
      }
      default -> pushAll(() -> code.visitLdcInsn(Float.parseFloat(word)));
    }
  }

  public void store(int value, int slot) {
    if (vectors) {
      code.visitVarInsn(ALOAD, value);
      pushPlace(slot);
      call(FLOATS, "intoArray", "([FI)V");
    } else {
      pushPlace(slot);
      code.visitVarInsn(FLOAD, value);
      code.visitInsn(FASTORE);
    }
  }

  public Kernel finish() {
    code.visitVarInsn(ILOAD, ROW);
    if (vectors) {
      code.visitVarInsn(ILOAD, LANES);
    } else {
      code.visitLdcInsn(1);
    }
    code.visitInsn(IADD);
    code.visitVarInsn(ISTORE, ROW);
    code.visitJumpInsn(GOTO, loop);
    code.visitLabel(end);
    code.visitInsn(RETURN);
    code.visitMaxs(0, 0);
    return MADE.computeIfAbsent(ByteBuffer.wrap(type.toByteArray()), KernelWriter::define);
  }

  @SuppressWarnings("ByteBufferBackingArray") // It wraps a whole array.
  private static Kernel define(ByteBuffer bytecode) {
    try {
      return MethodHandles.lookup()
          .defineHiddenClass(bytecode.array(), true)
          .lookupClass()
          .asSubclass(Kernel.class)
          .getDeclaredConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** One float, in each lane. */
  private void pushAll(Runnable pushFloat) {
    if (vectors) {
      pushSpecies();
      pushFloat.run();
      code.visitMethodInsn(
          INVOKESTATIC, FLOATS, "broadcast", "(" + SPECIES + "F" + GIVES_FLOATS, false);
    } else {
      pushFloat.run();
    }
  }

  private void pushSpecies() {
    code.visitFieldInsn(GETSTATIC, "org/clustergym/internal/lanes/VectorLanes", "SPECIES", SPECIES);
  }

  private void pushSlot(int slot) {
    code.visitVarInsn(ALOAD, SLOTS);
    code.visitLdcInsn(slot);
    code.visitInsn(AALOAD);
  }

  private void pushPlace(int slot) {
    pushSlot(slot);
    code.visitVarInsn(ILOAD, ROW);
  }

  private void call(String owner, String method, String descriptor) {
    code.visitMethodInsn(INVOKEVIRTUAL, owner, method, descriptor, false);
  }

  private int keep() {
    code.visitVarInsn(vectors ? ASTORE : FSTORE, ++lastLocal);
    return lastLocal;
  }
}
