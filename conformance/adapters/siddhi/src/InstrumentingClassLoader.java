import module java.base;

/** Loads the class path, and instruments the classes of Siddhi and its extensions in memory. */
final class InstrumentingClassLoader extends URLClassLoader {
  private final Instrumenter instrumenter = new Instrumenter(this);

  InstrumentingClassLoader() throws MalformedURLException {
    super(getClassPath(), getPlatformClassLoader());
  }

  private static URL[] getClassPath() throws MalformedURLException {
    var urls = new ArrayList<URL>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      urls.add(Path.of(entry).toUri().toURL());
    }
    return urls.toArray(URL[]::new);
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    if (!name.startsWith("io.siddhi.core.") && !name.contains(".extension.")) {
      return super.findClass(name);
    }
    try (InputStream input = getResourceAsStream(name.replace('.', '/') + ".class")) {
      if (input == null) {
        throw new ClassNotFoundException(name);
      }
      byte[] bytes = instrumenter.instrumentClass(input.readAllBytes());
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }
}
