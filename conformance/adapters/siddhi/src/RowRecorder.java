import module java.base;

import com.google.gson.JsonArray;

/** Collects the rows of one request, until Siddhi hangs. */
final class RowRecorder {
  private record Emission(long timestamp, String streamName, Object[] row) {}

  private final List<Emission> emissions = new ArrayList<>();
  /** The watched table that the running query changes, or null. */
  private String tableName;
  /** True if the last emission is a table row to which SET can assign further attributes. */
  private boolean isUpdateOpen;
  private OptionalLong hangTime = OptionalLong.empty();

  void recordRow(long timestamp, String streamName, Object[] row) {
    if (hangTime.isEmpty()) {
      emissions.add(new Emission(timestamp, streamName, row.clone()));
    }
  }

  void selectTable(String newTableName) {
    tableName = hangTime.isEmpty() ? newTableName : null;
  }

  void recordStoredRow(Object[] row) {
    if (tableName != null) {
      recordRow(ClockHooks.getTime(), tableName, row);
    }
  }

  void beginUpdate() {
    isUpdateOpen = false;
  }

  /** Records row after one assignment. The assignments since beginUpdate produce one emission. */
  void recordAssignment(Object[] row) {
    if (isUpdateOpen) {
      discardStoredRow();
    }
    recordStoredRow(row);
    isUpdateOpen = true;
  }

  void discardStoredRow() {
    if (tableName != null) {
      emissions.removeLast();
    }
  }

  void recordHang() {
    tableName = null;
    hangTime = OptionalLong.of(hangTime.orElse(ClockHooks.getTime()));
  }

  OptionalLong getHangTime() {
    return hangTime;
  }

  JsonArray encodeRows() {
    var rows = new JsonArray();
    emissions.forEach(emission -> rows.add(JsonValues.encodeEmission(emission.timestamp(), emission.streamName(), emission.row())));
    return rows;
  }
}
