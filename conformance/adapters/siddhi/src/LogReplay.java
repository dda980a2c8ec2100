import module java.base;

import io.siddhi.core.SiddhiManager;
import io.siddhi.core.stream.input.InputHandler;
import io.siddhi.query.api.definition.Attribute;

/** The benchmark's Siddhi run: a log replayed in Siddhi's standard playback mode. */
final class LogReplay {
  private LogReplay() {}

  /** logFile is CSV with a header and no quoting. Its columns are epoch milliseconds, then the stream's attributes. */
  static void replayLog(SiddhiManager manager, Path appFile, String streamName, Path logFile, Writer output) throws Exception {
    try (var runtime = new PlaybackRuntime(manager, Files.readString(appFile), 0); var reader = Files.newBufferedReader(logFile)) {
      runtime.addListener(
          (_, target) -> !runtime.hasConsumer(target),
          (timestamp, target, row) -> writeLine(output, JsonValues.encodeEmission(timestamp, target, row).toString()));
      List<Attribute> attributes = runtime.getAttributes(streamName);
      InputHandler inputHandler = runtime.getInputHandler(streamName);
      runtime.startApp();
      reader.readLine(); // the header
      for (String line = reader.readLine(); line != null; line = reader.readLine()) {
        String[] fields = line.split(",");
        var row = new Object[attributes.size()];
        for (int i = 0; i < row.length; i++) {
          row[i] = JsonValues.parseValue(fields[i + 1], attributes.get(i).getType());
        }
        long timestamp = Long.parseLong(fields[0]);
        runtime.skipTo(timestamp);
        inputHandler.send(timestamp, row);
      }
    }
  }

  private static void writeLine(Writer output, String line) {
    try {
      output.write(line + "\n");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
