import module java.base;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import io.siddhi.query.api.definition.Attribute;

/** Converts between Siddhi's values and the protocol's. */
final class JsonValues {
  private JsonValues() {}

  static Object[] decodeRow(JsonArray values, List<Attribute> attributes) {
    var row = new Object[attributes.size()];
    for (int i = 0; i < row.length; i++) {
      row[i] = decodeValue(values.get(i), attributes.get(i).getType());
    }
    return row;
  }

  private static Object decodeValue(JsonElement value, Attribute.Type type) {
    return switch (value) {
      case JsonNull _ -> null;
      case JsonPrimitive primitive -> parseValue(primitive.getAsString(), type == Attribute.Type.OBJECT ? inferType(primitive) : type);
      default -> value; // queries pass arrays and objects through unchanged
    };
  }

  private static Attribute.Type inferType(JsonPrimitive value) {
    if (!value.isNumber()) {
      return value.isBoolean() ? Attribute.Type.BOOL : Attribute.Type.STRING;
    }
    if (!value.getAsString().matches("-?[0-9]+")) {
      return Attribute.Type.DOUBLE;
    }
    return value.getAsLong() == (int) value.getAsLong() ? Attribute.Type.INT : Attribute.Type.LONG;
  }

  /** Parses text as a value of type. Java and the protocol use the same literals for NaN and the infinities. */
  static Object parseValue(String text, Attribute.Type type) {
    return switch (type) {
      case INT -> Integer.valueOf(text);
      case LONG -> Long.valueOf(text);
      case FLOAT -> Float.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case BOOL -> Boolean.valueOf(text);
      case STRING, OBJECT -> text;
    };
  }

  static JsonObject encodeEmission(long timestamp, String streamName, Object[] row) {
    var emission = new JsonObject();
    emission.addProperty("at", timestamp);
    emission.addProperty("stream", streamName);
    emission.add("row", encodeValues(Arrays.asList(row)));
    return emission;
  }

  private static JsonArray encodeValues(List<?> items) {
    var values = new JsonArray();
    for (Object item : items) {
      values.add(encodeValue(item));
    }
    return values;
  }

  private static JsonElement encodeValue(Object value) {
    return switch (value) {
      case null -> JsonNull.INSTANCE;
      case JsonElement element -> element;
      case Number number when Double.isFinite(number.doubleValue()) -> new JsonPrimitive(number);
      case Boolean bool -> new JsonPrimitive(bool);
      case List<?> items -> encodeValues(items);
      default -> new JsonPrimitive(value.toString());
    };
  }
}
