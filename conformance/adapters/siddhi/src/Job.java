import module java.base;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import io.siddhi.core.SiddhiManager;
import io.siddhi.core.event.Event;
import io.siddhi.query.api.definition.Attribute;

/** One request of the protocol. */
final class Job {
  private final JsonObject request;
  private final Map<String, JsonObject> streamsByName = new HashMap<>();
  private final Set<String> watchedNames = new HashSet<>();
  /** Siddhi accepts input only on streams, so input to a table or a named window goes through a proxy stream. */
  private final Map<String, String> proxyStreamsByTarget = new HashMap<>();

  Job(JsonObject request) {
    this.request = request;
    for (JsonElement stream : request.getAsJsonObject("plan").getAsJsonArray("streams")) {
      streamsByName.put(getString(stream, "name"), stream.getAsJsonObject());
    }
    request.getAsJsonArray("watch").forEach(name -> watchedNames.add(name.getAsString()));
    for (JsonElement send : request.getAsJsonArray("sends")) {
      String target = getString(send, "stream");
      if (!getKind(target).equals("stream")) {
        proxyStreamsByTarget.put(target, "windowsim_proxy_" + target);
      }
    }
  }

  /** Runs the request's timeline, and adds "rows" to response, and "hang" if Siddhi entered an infinite loop. */
  void runTimeline(SiddhiManager manager, JsonObject response) throws Exception {
    var recorder = new RowRecorder();
    ObserverHooks.setRecorder(recorder);
    try (var runtime = new PlaybackRuntime(manager, addProxyStreams(getString(request, "app")), request.get("start").getAsLong())) {
      observeWatchedStreams(runtime, recorder);
      runtime.startApp();
      for (JsonElement send : request.getAsJsonArray("sends")) {
        sendRows(runtime, send.getAsJsonObject());
      }
      runtime.advanceClock(request.get("until").getAsLong());
    } catch (HangError e) {
      // The recorder has the instant.
    }
    response.add("rows", recorder.encodeRows());
    response.addProperty("timestamps", true);
    recorder.getHangTime().ifPresent(time -> response.addProperty("hang", time));
  }

  private void observeWatchedStreams(PlaybackRuntime runtime, RowRecorder recorder) throws IllegalAccessException {
    runtime.addListener((_, target) -> watchedNames.contains(target) && getKind(target).equals("stream"), recorder::recordRow);
    // A query's listeners run immediately before its table is changed.
    runtime.addListener(
        (source, target) -> getKind(target).equals("table") && proxyStreamsByTarget.containsValue(source),
        (_, _, _) -> recorder.selectTable(null));
    runtime.addListener(
        (source, target) -> getKind(target).equals("table") && !proxyStreamsByTarget.containsValue(source),
        (_, target, _) -> recorder.selectTable(watchedNames.contains(target) ? target : null));
    for (String name : watchedNames) {
      if (getKind(name).equals("window") || getKind(name).equals("trigger")) {
        runtime.addJunctionListener(name, recorder::recordRow);
      }
    }
  }

  private String getKind(String streamName) {
    return getString(streamsByName.get(streamName), "kind");
  }

  /** The definitions are prepended, because Siddhi requires them before the first query. */
  private String addProxyStreams(String appText) {
    var app = new StringBuilder(appText);
    proxyStreamsByTarget.forEach((target, proxyStream) -> {
      List<String> columns = streamsByName.get(target).getAsJsonArray("attributes").asList().stream()
          .map(attribute -> "`" + getString(attribute, "name") + "` " + getString(attribute, "type"))
          .toList();
      app.insert(0, "define stream %s (%s);\n".formatted(proxyStream, String.join(", ", columns)));
      app.append("from %s insert into `%s`;\n".formatted(proxyStream, target));
    });
    return app.toString();
  }

  private void sendRows(PlaybackRuntime runtime, JsonObject send) throws Exception {
    long arrivalTime = send.get("at").getAsLong();
    long timestamp = send.get("timestamp") instanceof JsonPrimitive value ? value.getAsLong() : arrivalTime;
    String target = getString(send, "stream");
    String streamName = proxyStreamsByTarget.getOrDefault(target, target);
    List<Attribute> attributes = runtime.getAttributes(streamName);
    Event[] events = send.getAsJsonArray("rows").asList().stream()
        .map(row -> new Event(timestamp, JsonValues.decodeRow(row.getAsJsonArray(), attributes)))
        .toArray(Event[]::new);
    if (send.get("batch").getAsBoolean()) {
      runtime.advanceClock(arrivalTime);
      runtime.sendChunk(streamName, events);
      return;
    }
    for (Event event : events) {
      runtime.advanceClock(arrivalTime);
      runtime.sendEvent(streamName, event);
    }
  }

  /** Returns the value of key in object, or "" if it is absent or not a primitive. */
  private static String getString(JsonElement object, String key) {
    return object.getAsJsonObject().get(key) instanceof JsonPrimitive value ? value.getAsString() : "";
  }
}
