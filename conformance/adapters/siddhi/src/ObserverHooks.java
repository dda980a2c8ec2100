import module java.base;

import io.siddhi.core.event.ComplexEventChunk;
import io.siddhi.core.event.stream.StreamEvent;
import io.siddhi.core.executor.ExpressionExecutor;
import io.siddhi.core.table.InMemoryCompiledUpdateSet;
import io.siddhi.core.table.holder.IndexedEventHolder;
import io.siddhi.core.table.holder.ListEventHolder;

/** Observes table writes and infinite loops. Each method that Instrumenter substitutes for a call also makes that call. */
public final class ObserverHooks {
  private static volatile RowRecorder recorder = new RowRecorder();

  private ObserverHooks() {}

  static void setRecorder(RowRecorder newRecorder) {
    recorder = newRecorder;
  }

  public static void appendRow(ListEventHolder table, StreamEvent event) {
    table.add(event);
    recorder.recordStoredRow(event.getOutputData());
  }

  public static Object insertKeyedRow(Map<Object, Object> rowsByKey, Object key, Object event) {
    Object existingEvent = rowsByKey.putIfAbsent(key, event);
    if (existingEvent == null) {
      recorder.recordStoredRow(((StreamEvent) event).getOutputData());
    }
    return existingEvent;
  }

  public static void overwriteRow(IndexedEventHolder table, StreamEvent event) {
    table.overwrite(event);
    recorder.recordStoredRow(event.getOutputData());
  }

  /** Siddhi calls this once per updated row, before its assignments. */
  public static Map<Integer, ExpressionExecutor> getAssignments(InMemoryCompiledUpdateSet assignments) {
    recorder.beginUpdate();
    return assignments.getExpressionExecutorMap();
  }

  public static void assignAttribute(StreamEvent event, Object value, int index) {
    event.setOutputData(value, index);
    recorder.recordAssignment(event.getOutputData());
  }

  /** An update that changes a key deletes its rows and inserts them again, so only the insertions are reported. */
  public static void reinsertRows(IndexedEventHolder table, ComplexEventChunk<StreamEvent> events) {
    for (StreamEvent event = events.getFirst(); event != null; event = event.getNext()) {
      recorder.discardStoredRow();
    }
    table.add(events);
  }

  /** Throws HangError if the list at firstEvent, whose end Siddhi is about to search for, is cyclic. Uses Floyd's algorithm. */
  public static void checkAcyclic(StreamEvent firstEvent) {
    for (StreamEvent slow = firstEvent, fast = firstEvent; fast != null && fast.getNext() != null; ) {
      slow = slow.getNext();
      fast = fast.getNext().getNext();
      if (slow == fast) {
        reportHang();
      }
    }
  }

  /** Records the hang and throws HangError. */
  static void reportHang() {
    recorder.recordHang();
    throw new HangError();
  }

  /** Throws the HangError again that Siddhi's scheduler has caught, if any. */
  static void rethrowHang() {
    if (recorder.getHangTime().isPresent()) {
      throw new HangError();
    }
  }
}
