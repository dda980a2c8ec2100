import module java.base;

import io.siddhi.core.SiddhiAppRuntime;
import io.siddhi.core.SiddhiManager;
import io.siddhi.core.config.SiddhiAppContext;
import io.siddhi.core.event.ComplexEvent;
import io.siddhi.core.event.ComplexEventChunk;
import io.siddhi.core.event.Event;
import io.siddhi.core.query.QueryRuntime;
import io.siddhi.core.query.QueryRuntimeImpl;
import io.siddhi.core.query.output.callback.QueryCallback;
import io.siddhi.core.stream.StreamJunction;
import io.siddhi.core.stream.input.InputHandler;
import io.siddhi.core.stream.input.InputProcessor;
import io.siddhi.core.stream.output.StreamCallback;
import io.siddhi.core.trigger.StartTrigger;
import io.siddhi.core.trigger.Trigger;
import io.siddhi.core.util.Scheduler;
import io.siddhi.core.util.SiddhiConstants;
import io.siddhi.core.util.snapshot.state.State;
import io.siddhi.core.util.snapshot.state.StateHolder;
import io.siddhi.core.util.timestamp.TimestampGenerator;
import io.siddhi.core.util.timestamp.TimestampGeneratorImpl;
import io.siddhi.query.api.SiddhiApp;
import io.siddhi.query.api.annotation.Annotation;
import io.siddhi.query.api.definition.Attribute;
import io.siddhi.query.api.util.AnnotationHelper;
import io.siddhi.query.compiler.SiddhiCompiler;

/** One Siddhi app in playback mode, driven by a Timeline that stops at every timer. */
final class PlaybackRuntime implements AutoCloseable {
  /** Receives the output rows of a query. The row array is valid only during the call. */
  interface RowListener {
    void acceptRow(long timestamp, String streamName, Object[] row);
  }

  // Siddhi has no API for its pending timers, the order of its triggers and receivers, or a clock that starts before 1970.
  private static final Field APP_CONTEXT_FIELD = getAccessibleField("io.siddhi.core.SiddhiAppRuntimeImpl", "siddhiAppContext");
  private static final Field JUNCTIONS_FIELD = getAccessibleField("io.siddhi.core.SiddhiAppRuntimeImpl", "streamJunctionMap");
  private static final Field RECEIVERS_FIELD = getAccessibleField(StreamJunction.class.getName(), "receivers");
  private static final Field TRIGGERS_FIELD = getAccessibleField(SiddhiAppContext.class.getName(), "triggerHolders");
  private static final Field STATE_HOLDER_FIELD = getAccessibleField(Scheduler.class.getName(), "stateHolder");
  private static final Field TIMER_QUEUE_FIELD = getAccessibleField(Scheduler.class.getName() + "$SchedulerState", "toNotifyQueue");
  private static final Field INPUT_PROCESSOR_FIELD = getAccessibleField(InputHandler.class.getName(), "inputProcessor");
  private static final Field STREAM_INDEX_FIELD = getAccessibleField(InputHandler.class.getName(), "streamIndex");
  private static final Field TIMESTAMP_FIELD = getAccessibleField(TimestampGeneratorImpl.class.getName(), "lastEventTimestamp");

  private final SiddhiAppRuntime runtime;
  private final SiddhiAppContext context;
  private final TimestampGenerator clock;
  private final Timeline timeline;

  PlaybackRuntime(SiddhiManager manager, String appText, long startTime) throws IllegalAccessException {
    // The app is parsed first, because the String overload substitutes ${names} from the environment.
    SiddhiApp app = SiddhiCompiler.parse(appText);
    boolean declaresPlayback = AnnotationHelper.getAnnotation(SiddhiConstants.ANNOTATION_PLAYBACK, app.getAnnotations()) != null;
    if (!declaresPlayback) {
      app.annotation(Annotation.annotation(SiddhiConstants.ANNOTATION_PLAYBACK));
    }
    if (AnnotationHelper.getAnnotation(SiddhiConstants.ANNOTATION_NAME, app.getAnnotations()) == null) {
      app.annotation(Annotation.annotation(SiddhiConstants.ANNOTATION_NAME).element("app")); // error messages would have a random name
    }
    timeline = new Timeline(startTime, !declaresPlayback);
    ClockHooks.setTimeline(timeline);
    runtime = manager.createSiddhiAppRuntime(app);
    context = (SiddhiAppContext) APP_CONTEXT_FIELD.get(runtime);
    clock = context.getTimestampGenerator();
  }

  /** Adds listener to each query for which queryFilter accepts the names of the first input and of the target. */
  void addListener(BiPredicate<String, String> queryFilter, RowListener listener) {
    for (QueryRuntimeImpl query : getQueries()) {
      String target = query.getQuery().getOutputStream().getId();
      if (!query.isToLocalStream() && queryFilter.test(query.getInputStreamId().getFirst(), target)) {
        query.addCallback(new ChunkCallback(target, listener));
      }
    }
  }

  /** Adds listener to the output of a named window or a trigger. It precedes the queries, which can modify the events. */
  void addJunctionListener(String streamName, RowListener listener) throws IllegalAccessException {
    Object junction = ((Map<?, ?>) JUNCTIONS_FIELD.get(runtime)).get(streamName);
    @SuppressWarnings("unchecked")
    var receivers = (List<StreamJunction.Receiver>) RECEIVERS_FIELD.get(junction);
    receivers.addFirst(new StreamCallback() {
      @Override
      public void receive(ComplexEvent firstEvent) {
        reportEvents(firstEvent, streamName, listener);
      }

      @Override
      public void receive(Event[] events) {
        for (Event event : events) {
          listener.acceptRow(timeline.getTime(), streamName, event.getData());
        }
      }
    });
  }

  private void reportEvents(ComplexEvent firstEvent, String streamName, RowListener listener) {
    for (ComplexEvent event = firstEvent; event != null; event = event.getNext()) {
      if (event.getType() == ComplexEvent.Type.CURRENT || event.getType() == ComplexEvent.Type.EXPIRED) {
        listener.acceptRow(timeline.getTime(), streamName, event.getOutputData());
      }
    }
  }

  boolean hasConsumer(String streamName) {
    return getQueries().stream().anyMatch(query -> query.getInputStreamId().contains(streamName));
  }

  private List<QueryRuntimeImpl> getQueries() {
    List<QueryRuntime> queries = new ArrayList<>(runtime.getQueries());
    runtime.getPartitions().forEach(partition -> queries.addAll(partition.getQueries()));
    return queries.stream().distinct().map(QueryRuntimeImpl.class::cast).toList();
  }

  List<Attribute> getAttributes(String streamName) {
    return runtime.getStreamDefinitionMap().get(streamName).getAttributeList();
  }

  InputHandler getInputHandler(String streamName) {
    return runtime.getInputHandler(streamName);
  }

  void sendEvent(String streamName, Event event) throws IllegalAccessException, InterruptedException {
    InputHandler handler = getInputHandler(streamName);
    if (bypassesInputHandler(event)) {
      ((InputProcessor) INPUT_PROCESSOR_FIELD.get(handler)).send(event, STREAM_INDEX_FIELD.getInt(handler));
    } else {
      handler.send(event);
    }
  }

  /** Sends events, which have one timestamp, as one chunk. */
  void sendChunk(String streamName, Event[] events) throws IllegalAccessException, InterruptedException {
    InputHandler handler = getInputHandler(streamName);
    if (events.length > 0 && bypassesInputHandler(events[0])) {
      ((InputProcessor) INPUT_PROCESSOR_FIELD.get(handler)).send(events, STREAM_INDEX_FIELD.getInt(handler));
    } else {
      handler.send(events);
    }
  }

  /** InputHandler sets the playback clock to the event's timestamp, which is right only if the app declares @app:playback. */
  private boolean bypassesInputHandler(Event event) {
    return timeline.drivesAppClock() && event.getTimestamp() != timeline.getTime();
  }

  void startApp() throws IllegalAccessException {
    if (timeline.drivesAppClock()) {
      TIMESTAMP_FIELD.setLong(clock, timeline.getTime());
    }
    @SuppressWarnings("unchecked")
    var triggers = (List<Trigger>) TRIGGERS_FIELD.get(context);
    triggers.sort(Comparator.comparing(PlaybackRuntime::getStartPosition, Arrays::compare));
    runtime.start();
  }

  /** Orders repeating triggers, whose threads race in production, as the app's text does. Start triggers keep Siddhi's order. */
  private static int[] getStartPosition(Trigger trigger) {
    return trigger instanceof StartTrigger ? new int[0] : trigger.getTriggerDefinition().getQueryContextStartIndex();
  }

  /** Sets the timeline's time without firing timers, which the next event then fires all at once. */
  void skipTo(long time) {
    timeline.advanceTo(time);
  }

  /** Fires every timer due up to endTime, each at its own deadline. Advancing past several at once changes the output. */
  void advanceClock(long endTime) throws IllegalAccessException {
    while (true) {
      ObserverHooks.rethrowHang();
      long timerDeadline = timeline.drivesAppClock() ? getNextDeadline() : Long.MAX_VALUE;
      long deadline = Math.min(timerDeadline, timeline.getNextDeadline());
      if (deadline > endTime) {
        break;
      }
      boolean isClockBehind = deadline > timeline.getTime();
      if (timerDeadline == deadline || isClockBehind || timeline.hasDueWindowTask()) {
        setTime(deadline);
      } else {
        timeline.runNextTask();
      }
    }
    setTime(endTime);
  }

  private void setTime(long time) {
    timeline.advanceTo(time);
    if (timeline.drivesAppClock()) {
      clock.setCurrentTimestamp(timeline.getTime());
    }
  }

  private long getNextDeadline() throws IllegalAccessException {
    long nextDeadline = Long.MAX_VALUE;
    for (Scheduler scheduler : context.getSchedulerList()) {
      @SuppressWarnings("unchecked")
      var holder = (StateHolder<State>) STATE_HOLDER_FIELD.get(scheduler);
      Map<String, Map<String, State>> partitions = holder.getAllStates();
      for (Map<String, State> groups : partitions.values()) {
        for (State state : groups.values()) {
          if (((Queue<?>) TIMER_QUEUE_FIELD.get(state)).peek() instanceof Long deadline) {
            nextDeadline = Math.min(nextDeadline, deadline);
          }
        }
      }
      holder.returnAllStates(partitions);
    }
    return nextDeadline;
  }

  @Override
  public void close() {
    runtime.shutdown();
  }

  private static Field getAccessibleField(String className, String fieldName) {
    try {
      Field field = Class.forName(className).getDeclaredField(fieldName);
      field.setAccessible(true);
      return field;
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("expected the field " + className + "." + fieldName + ", got a Siddhi version without it", e);
    }
  }

  /** Overrides receiveStreamEvent, because receive splits a chunk by event type and loses the event order. */
  private final class ChunkCallback extends QueryCallback {
    private final String target;
    private final RowListener listener;

    ChunkCallback(String target, RowListener listener) {
      this.target = target;
      this.listener = listener;
    }

    @Override
    @SuppressWarnings("rawtypes")
    public void receiveStreamEvent(ComplexEventChunk chunk) {
      reportEvents(chunk.getFirst(), target, listener);
    }

    @Override
    public void receive(long timestamp, Event[] currentEvents, Event[] expiredEvents) {}
  }
}
