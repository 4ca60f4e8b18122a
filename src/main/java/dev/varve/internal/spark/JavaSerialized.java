package dev.varve.internal.spark;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import org.apache.commons.io.input.ClassLoaderObjectInputStream;
import org.apache.commons.lang3.SerializationUtils;

/**
 * A value that travels by Java serialisation whatever {@code spark.serializer} says. That setting
 * applies to all that is parallelised, broadcast or collected, and Spark's Kryo can handle neither
 * records nor the JDK's enum and immutable collections.
 */
public final class JavaSerialized<T> implements Serializable {

  private static final long serialVersionUID = 1L;

  private final byte[] bytes;

  /** Packs a value that is {@link Serializable}. */
  public JavaSerialized(T value) {
    this.bytes = SerializationUtils.serialize((Serializable) value);
  }

  public byte[] bytes() {
    return bytes;
  }

  /** A new copy of the value. */
  public T unpack() {
    return unpack(bytes);
  }

  /** Under spark-submit, only Varve's own class loader has Varve's classes. */
  @SuppressWarnings({"unchecked", "BanSerializableRead", "TypeParameterUnusedInFormals"})
  public static <T> T unpack(byte[] bytes) {
    try (ObjectInputStream in =
        new ClassLoaderObjectInputStream(
            JavaSerialized.class.getClassLoader(), new ByteArrayInputStream(bytes))) {
      return (T) in.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }
}
