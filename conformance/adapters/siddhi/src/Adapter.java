import module java.base;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.siddhi.core.SiddhiManager;

/** Serves the engine protocol from Siddhi, or replays a log through it for the benchmark. */
public final class Adapter {
  private static final Pattern MISSING_EXTENSION = Pattern.compile("No extension exist for (\\w+):");

  private Adapter() {}

  public static void runCommand(String[] args) throws Exception {
    // Standard output is reserved for the protocol, so Siddhi's log is redirected to standard error.
    var output = new BufferedWriter(new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), StandardCharsets.UTF_8));
    System.setOut(System.err);
    System.setProperty("log4j2.loggerContextFactory", "org.apache.logging.log4j.simple.SimpleLoggerContextFactory");
    TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
    Locale.setDefault(Locale.US);

    if (args.length == 0) {
      serveRequests(new SiddhiManager(), output);
    } else if (args.length == 4 && args[0].equals("replay")) {
      LogReplay.replayLog(new SiddhiManager(), Path.of(args[1]), args[2], Path.of(args[3]), output);
    } else {
      System.err.println("usage: run.sh [replay APP.siddhi STREAM FILE.csv]");
      System.exit(2);
    }
    output.flush();
    System.exit(0); // Siddhi's non-daemon threads would prevent the JVM from exiting
  }

  private static void serveRequests(SiddhiManager manager, Writer output) throws Exception {
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      if (!line.isBlank()) {
        // An exception can leave Siddhi's thread-local state set, so each request gets a new thread.
        String requestLine = line;
        var task = new FutureTask<>(() -> handleRequest(manager, requestLine));
        Thread.ofPlatform().start(task);
        output.write(task.get() + "\n");
        output.flush();
      }
    }
  }

  private static JsonObject handleRequest(SiddhiManager manager, String requestLine) {
    var response = new JsonObject();
    try {
      JsonObject request = JsonParser.parseString(requestLine).getAsJsonObject();
      response.add("id", request.get("id"));
      new Job(request).runTimeline(manager, response);
    } catch (Exception | StackOverflowError | LinkageError e) {
      if (findMissingNamespace(manager, e) instanceof String namespace) {
        response.addProperty("unsupported", "the adapter has no extension with the namespace " + namespace + "; pass its jar with --engine-jar");
      } else {
        response.addProperty("error", e.toString());
      }
    }
    return response;
  }

  /** Returns the namespace of the extension that failure reports as missing, if no jar provides that namespace, and otherwise null. */
  private static String findMissingNamespace(SiddhiManager manager, Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      Matcher match = MISSING_EXTENSION.matcher(String.valueOf(cause.getMessage()));
      if (match.find() && manager.getExtensions().keySet().stream().noneMatch(name -> name.startsWith(match.group(1) + ":"))) {
        return match.group(1);
      }
    }
    return null;
  }
}
