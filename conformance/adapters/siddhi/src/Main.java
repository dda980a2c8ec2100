/** Runs the adapter in the class loader that instruments Siddhi. */
final class Main {
  private Main() {}

  static void main(String[] args) throws Exception {
    var loader = new InstrumentingClassLoader();
    Thread.currentThread().setContextClassLoader(loader);
    loader.loadClass("Adapter").getMethod("runCommand", String[].class).invoke(null, (Object) args);
  }
}
